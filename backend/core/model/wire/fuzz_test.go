package wire

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"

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
