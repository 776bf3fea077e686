package wire

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func get(t *testing.T, timeout time.Duration, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	endpoint := Endpoint{URL: server.URL, Header: http.Header{"X-Api-Key": {"secret-key"}}, Timeout: timeout, Transport: server.Client().Transport}
	_, err := endpoint.Get(t.Context(), "/models")
	return err
}

func TestAKeyFollowsNoRedirect(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	err := get(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+"/?key=secret-key", http.StatusTemporaryRedirect)
	})
	if err == nil || !strings.Contains(err.Error(), other.URL) || strings.Contains(err.Error(), "secret-key") {
		t.Errorf("got %v", err)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	err := get(t, 50*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if fault.KindOf(err) != fault.Transient || !strings.Contains(err.Error(), "sent nothing") {
		t.Errorf("got %v", err)
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"localhost:1234": "http://localhost:1234", "192.168.1.5:8000/v1/": "http://192.168.1.5:8000/v1", "api.example.com": "https://api.example.com",
		" HTTP://example.com/ ": "http://example.com", "ftp://example.com": "", "https://me:pw@example.com": "", "two words": "", "": "",
	} {
		if got, err := ParseAddress(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestFailuresThatOnlyTheirWordsTell(t *testing.T) {
	for _, c := range []struct {
		status       int
		said, remedy string
		kind         fault.Kind
	}{
		{429, "You exceeded your quota. " + strings.Repeat("Read more. ", 30) + "limit: 0, model: gemini-3.1-pro", "free tier", fault.Quota},
		{429, "Quota exceeded for metric: requests, limit: 10", "Try again", fault.Transient},
		{429, "Rate limit exceeded: free-models-per-day.", "Add credit", fault.Quota},
		{429, "Your prepayment credits are depleted.", "Add credit", fault.Quota},
		{403, "Key limit exceeded (total limit).", "Add credit", fault.Quota},
		{429, "Request too large for gpt-4.1 on tokens per min (TPM): Limit 30000, Requested 41000.", "shorter", fault.Overflow},
		{429, "Rate limit reached for gpt-4.1 on tokens per min (TPM): Limit 30000, Used 29000.", "Try again", fault.Transient},
		{400, "Trying to keep the first 111490 tokens when context the overflows.", "shorter", fault.Overflow},
		{400, "Reached context length of 4096 tokens with model (arch: qwen3)", "shorter", fault.Overflow},
		{400, "Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)", "shorter", fault.Overflow},
		{400, "Context size has been exceeded.", "shorter", fault.Overflow},
	} {
		statuses := []int{c.status}
		if c.status == http.StatusBadRequest {
			statuses = append(statuses, 0) // LM Studio also says it inside a stream.
		}
		for _, status := range statuses {
			if got := (Endpoint{}).refusal(status, nil, []byte(`{"error":{"message":"`+c.said+`"}}`)); got.Kind != c.kind || !strings.Contains(got.Remedy, c.remedy) {
				t.Errorf("%d %s: got %s, %v", status, c.said, got.Kind, got)
			}
		}
	}
}

func TestAnOverflowNamesItsWindow(t *testing.T) {
	said := func(text string) string { return `{"error":{"message":"` + text + `"}}` }
	for body, want := range map[string]int{
		`{"error":{"message":"the request exceeds the available context size","n_prompt_tokens":14429,"n_ctx":8192}}`:      8192,
		`{"error":"{\"error\":{\"type\":\"exceed_context_size_error\",\"n_prompt_tokens\":9000,\"n_ctx\":4096}}"}`:         4096,
		`{"object":"error","message":"This model's maximum context length is 16384 tokens. You requested 122946."}`:        16384,
		`[{"error":{"message":"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)"}}]`: 1048575,
		said("request (20000 tokens) exceeds the available context size (16384 tokens), try increasing it"):                16384,
		said("Trying to keep the first 111490 tokens. The model is loaded with context length of only 32768 tokens"):       32768,
		said(`The prompt is greater than the context length (n_keep: 13055\u003e= n_ctx: 4096).`):                          4096,
		said("Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)"):                                                 7424,
		said(`prompt is too long: 213462 tokens \u003e 200000 maximum`):                                                    200000,
		said(`input length and max_tokens exceed context limit: 188240 + 21333 \u003e 200000`):                             200000,
		said("Prompt contains 40000 tokens, too large for model with 32768 maximum context length"):                        32768,
		said("Input length (265330) exceeds model's maximum context length (262,144)."):                                    262144,
		said("The decoder prompt (length 5000) is longer than the maximum model length of 4096."):                          4096,
		said("Your request exceeded model token limit: 262144 (requested: 291351)"):                                        262144,
		said("Request too large for model on tokens per minute (TPM): Limit 6000, Requested 9000"):                         6000,
		said("Please reduce the length of the messages or completion."):                                                    0,
		"Context size has been exceeded.": 0,
	} {
		x := Exchange{refused: []byte(body), failure: Endpoint{}.refusal(http.StatusBadRequest, nil, []byte(body))}
		if x.failure.Kind != fault.Overflow || x.Window() != want {
			t.Errorf("%s: got %s and %d", body, x.failure.Kind, x.Window())
		}
	}
}

func TestEveryShapeOfErrorKeepsItsMessage(t *testing.T) {
	for _, body := range []string{
		`[{"error":{"code":400,"message":"The reason","status":"INVALID_ARGUMENT"}}]`, `{"error":"The reason"}`, `{"object":"error","message":"The reason"}`,
		`{"detail":[{"loc":["body","stream_options"],"msg":"The reason"}]}`, `{"object":"error","message":{"detail":[{"msg":"The reason"}]}}`,
		`{"errors":[{"message":"The reason"}]}`, "The reason\n", `"The reason"`,
	} {
		if got := (Endpoint{}).refusal(http.StatusBadRequest, nil, []byte(body)); !strings.Contains(got.Cause, ": The reason") {
			t.Errorf("%s: got %v", body, got)
		}
	}
}

func TestARefusalSaysHowLongTheServerAsksToWait(t *testing.T) {
	for seconds, words := range map[string]string{"": "a few minutes", "7": "a few minutes", "1190": "20 minutes", "7200": "2 hours", "259200": "3 days"} {
		failure := Endpoint{Name: "Lab"}.refusal(http.StatusTooManyRequests, http.Header{"Retry-After": {seconds}}, nil)
		testkit.Equal(t, failure.Remedy, "Try again in "+words+".")
	}
}
