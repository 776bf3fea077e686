package wire

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func FuzzEvents(f *testing.F) {
	f.Add(": hi\n\ndata: {\"a\":\ndata: 1}\n\nid: 2\ndata:{}\ndata: [DONE]\n")
	f.Add("event: error\ndata: {\"error\":{\"message\":\"a\",\"code\":429}}\n\n")
	f.Add(`{"choices":[{"message":{}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		heard := func(reader io.Reader) (events []any) {
			x := &Exchange{Watch: func(event gjson.Result) {
				if events = append(events, event.Value()); !event.IsObject() && !event.Get("choices").Exists() {
					t.Fatalf("%q is no event", event.Raw)
				}
			}}
			x.readReply("text/event-stream", reader)
			return append(events, x.Done, x.failure == nil)
		}
		testkit.Equal(t, heard(iotest.OneByteReader(strings.NewReader(strings.ReplaceAll(body, "\n", "\r\n")))), heard(strings.NewReader(body)))
	})
}

func FuzzRefusal(f *testing.F) {
	const key = "walnut-4711"
	f.Add(uint16(400), `{"error":{"message":"maximum context length is 8,192 tokens, `+key+`"}}`, "")
	f.Add(uint16(429), `[{"error":{"code":429,"details":[{"retryDelay":"3s"}]}}]`, "12")
	f.Add(uint16(502), `<html><title>Bad gateway</title></html>`, "Thu, 01 Jan 2026 00:00:00 GMT")
	f.Fuzz(func(t *testing.T, status uint16, body, wait string) {
		e := Endpoint{Name: "Server", SignIn: "Sign in.", Header: http.Header{"Authorization": {"Bearer " + key}}}
		got := e.refusal(int(status%600), http.Header{"Retry-After": {wait}}, []byte(body))
		if got.Remedy == "" || got.RetryAfter < 0 || strings.Contains(got.Error(), key) || strings.ContainsAny(got.Error(), "\n\x1b") || namedWindow(parseError([]byte(body))) < 0 {
			t.Fatalf("got %q, with a wait of %s", got, got.RetryAfter)
		}
	})
}

func FuzzServerAddress(f *testing.F) {
	f.Add(" <localhost:1234/v1/#top> ")
	f.Add("https://[::1]:8/a%2Fb")
	f.Add("example.test/v1?")
	f.Fuzz(func(t *testing.T, typed string) {
		address, err := ParseAddress(typed)
		if err != nil {
			testkit.Fault(t, err, fault.Invalid)
			return
		}
		// A request's path goes at its end.
		if parsed, err := url.Parse(address + "/models"); err != nil || parsed.User != nil || parsed.Hostname() == "" || !strings.HasSuffix(parsed.Path, "/models") {
			t.Fatalf("got %q", address)
		}
	})
}
