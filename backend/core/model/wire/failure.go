package wire

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

const maxServerText = 300

var errSilent = errors.New("silent")

// Few providers have a code for these failures, and the status is shared with others, so their words must tell.
var (
	overflowWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|prompt is too long|maximum (context|prompt) length|` +
			`exceeds? (the )?(available |model's )?context|input token count.*exceeds|input (is )?too long|range of input length|` +
			`(greater|longer) than the (model's )?context length|reduce the length of the messages|` +
			`trying to keep the first \d+ tokens|reached context length|cannot truncate prompt|context size has been exceeded|` +
			`exceed(s|ed)? (the )?(model('s)? )?(maximum )?(allowed input length|model length)|exceeded model token limit|context ?window ?exceed|context length exceeded|` +
			`longer than the maximum model length|prompt token count of \d+ exceeds|tokens\) is too long|prompt too long|tokens.{0,20} must be <= \d+`)
	})
	// windowWords finds the window in an overflow's body. Each alternative ends just before the number, or has it in a group.
	windowWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:n_ctx|available context size|max(?:imum)? (?:context|prompt|model|allowed input) (?:length|size)|` +
			`context (?:length|window)|tokens allowed|token limit|exceeds (?:the )?limit|\(TPM\): Limit|context limit: \d+ \+ \d+ >|must be <=)` +
			`(?: is| of| only|[ "\\:=(])*(\d{1,3}(?:,\d{3})+\b|\d+)|(\d+) maximum`)
	})
	// OpenAI gives a 429 to a request that is larger than a whole minute's allowance, so no wait will help.
	tooLargeWords = regexp.MustCompile(`(?i)request too large.*\(TPM\)`)
	// Gemini says this of a model that has no free tier.
	noQuotaWords = regexp.MustCompile(`\blimit: 0\b`)
	quotaWords   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)insufficient_quota|usage_limit_(exceeded|reached)|credit balance is too low|reached your .{0,30}usage limit|` +
			`"quotaId":\s*"\w*PerDay|free-models-per-day|prepayment credits are depleted|key limit exceeded`)
	})
	// Ollama and llama.cpp give these a 500, though no retry will help.
	lastingWords = regexp.MustCompile(`(?i)requires more system memory|unable to load model|file does not exist|invalid_request_error|invalid_prompt|` +
		`requires --jinja|input is not supported|roles must alternate`)
)

// StatusError is wrapped by the fault for an HTTP failure.
type StatusError int

func (s StatusError) Error() string { return "HTTP " + strconv.Itoa(int(s)) }

// refusal explains an error body. status is 0 for an error inside a stream.
func (e Endpoint) refusal(status int, header http.Header, body []byte) *fault.Error {
	parsed := parseError(body)
	if code := int(cmp.Or(parsed.Get("error.code").Int(), parsed.Get("error.status_code").Int(), parsed.Get("code").Int())); status == 0 && code >= http.StatusBadRequest && code < 600 {
		status = code
	}
	said := e.hide(cmp.Or(reason(parsed), http.StatusText(status), "no reason given"))
	var failure *fault.Error
	switch {
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		failure = fault.New(fault.Failed, "%s redirects to %s, and a key never follows a redirect.", e.Name, e.hide(origin(header.Get("Location")))).
			Fix("Use the server's final address.")
	case status == http.StatusUnauthorized || strings.Contains(parsed.Raw, "API_KEY_INVALID"):
		failure = fault.New(fault.SignIn, "%s refused the sign-in: the key is missing, wrong or expired.", e.Name).Fix("%s", e.SignIn)
	case parsed.Get("error.code").Str == "tool_use_failed", parsed.Get("error.code").Str == "output_parse_failed": // Groq's, with a 400.
		failure = fault.New(fault.Transient, "%s could not read the model's call: %s.", e.Name, said).Fix("Try again, or choose another model.")
	case status == http.StatusTooManyRequests && noQuotaWords.Match(body):
		failure = fault.New(fault.Quota, "%s gives this key no quota at all for this model, so waiting will not help.", e.Name).
			Fix("Choose a model with a free tier, or turn on billing for the key.")
	case status == http.StatusPaymentRequired || quotaWords().Match(body):
		failure = fault.New(fault.Quota, "The %s account has no credit or quota left: %s.", e.Name, said).
			Fix("%s", cmp.Or(e.Limit, "Add credit, or wait until the limit resets."))
	case status == http.StatusRequestEntityTooLarge || tooLargeWords.Match(body) || (status != http.StatusTooManyRequests && overflowWords().MatchString(reason(parsed)+string(body))):
		failure = fault.New(fault.Overflow, "The request is too long for this model: %s.", said).
			Fix("Choose a model that takes more, or start a new session with a shorter request.")
	case status == http.StatusNotFound:
		failure = fault.New(fault.NoModel, "%s does not know that model or address: %s.", e.Name, said).
			Fix("Check the provider's address, or choose another model.")
	case passing(status) && (status == http.StatusTooManyRequests || !lastingWords.Match(body)):
		wait := retryAfter(header, parsed)
		failure = fault.New(fault.Transient, "%s is busy or failing: %s.", e.Name, said).Fix("Try again in %s.", waitInWords(wait))
		failure.RetryAfter = wait
	default:
		failure = fault.New(fault.Failed, "%s rejected the request: %s.", e.Name, said).Fix("Correct that, or choose another model.")
	}
	return failure.Wrap(StatusError(status))
}

// namedWindow is the window that an overflow's body names, or 0.
func namedWindow(body gjson.Result) int {
	const smallest = 256
	// The message is read decoded, since JSON may escape its < and >.
	for _, found := range windowWords().FindAllStringSubmatch(reason(body)+"\n"+body.Raw, -1) {
		if window, err := strconv.Atoi(strings.ReplaceAll(found[1]+found[2], ",", "")); err == nil && window >= smallest {
			return window
		}
	}
	return 0
}

// parseError reads an error body. Gemini's compatible endpoint puts it in a list, and proxies send plain text.
func parseError(body []byte) gjson.Result {
	text := strings.TrimSpace(string(body))
	switch parsed := gjson.Parse(text); {
	case parsed.IsArray() && parsed.Get("0").IsObject():
		return parsed.Get("0")
	case parsed.IsObject(), strings.HasPrefix(text, "<"):
		return parsed
	}
	return gjson.Result{Type: gjson.String, Str: strings.Trim(text, `"`)}
}

func reason(body gjson.Result) string {
	// Mistral and servers built on FastAPI list what is wrong with each field.
	for _, path := range []string{"detail", "message.detail"} {
		if first := body.Get(path + ".0"); first.Get("msg").Str != "" {
			return strings.TrimSpace(first.Get("msg").Str + " " + first.Get("loc").Raw)
		}
	}
	for _, path := range []string{"error.metadata.raw", "error.message", "error", "message", "detail", "detail.message", "errors.0.message"} {
		if text := body.Get(path).Str; text != "" {
			return text
		}
	}
	return body.Str
}

func hasError(body gjson.Result) bool {
	failure := body.Get("error")
	return failure.IsObject() || failure.Str != "" || body.Get("type").Str == "error" || body.Get("object").Str == "error"
}

// stray explains a 200 that is not what was asked for: a web page, or LM Studio's answer to a wrong path.
func (e Endpoint) stray(body []byte) *fault.Error {
	said := "it sent something else"
	if parsed := parseError(body); hasError(parsed) {
		// Some gateways give every failure a 200.
		if failure := e.refusal(0, nil, body); failure.Kind != fault.Transient || !errors.Is(failure, StatusError(0)) {
			return failure
		}
		said = e.hide(cmp.Or(reason(parsed), said))
	}
	return fault.New(fault.Failed, "%s does not answer like a model server at %s: %s.", e.Name, origin(e.URL), said).Fix("Check the address, and the path in it.")
}

func passing(status int) bool {
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || (status >= http.StatusInternalServerError && status != http.StatusNotImplemented)
}

func retryAfter(header http.Header, body gjson.Result) time.Duration {
	value := header.Get("Retry-After")
	// Gemini puts the delay in the body.
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", value + "s", body.Get("error.details.#.retryDelay|0").Str} {
		if delay, err := time.ParseDuration(text); err == nil && delay > 0 {
			return delay
		}
	}
	// A date is measured against the server's own clock.
	until, untilErr := http.ParseTime(value)
	now, nowErr := http.ParseTime(header.Get("Date"))
	if untilErr != nil || nowErr != nil {
		return 0
	}
	return max(until.Sub(now), 0)
}

// unreachable explains a request that got no answer.
func (e Endpoint) unreachable(err error) *fault.Error {
	operation, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, errSilent):
		return fault.New(fault.Transient, "%s sent nothing for %s.", e.Name, e.Timeout).Fix("Try again.")
	case untrusted || plain:
		return fault.New(fault.Unreachable, "There is no secure connection to %s: %s.", e.Name, e.hide(err.Error())).
			Fix("Check the address, and whether it starts with http or https.")
	case e.Start != "" && operation != nil && operation.Op == "dial":
		return e.NotRunning()
	}
	return fault.New(fault.Transient, "%s cannot be reached at %s: %s.", e.Name, origin(e.URL), e.hide(err.Error())).
		Fix("Check the network connection.")
}

// NotRunning is the fault for a person's own server that does not answer.
func (e Endpoint) NotRunning() *fault.Error {
	return fault.New(fault.Unreachable, "%s is not running at %s.", e.Name, origin(e.URL)).Fix("%s", e.Start)
}

// Broken explains a stream that began and did not end properly. It does not wrap err, which may quote the server.
func (e Endpoint) Broken(err error) *fault.Error {
	return fault.New(fault.Transient, "The answer from %s broke off: %s.", e.Name, e.hide(err.Error())).Fix("Try again.")
}

// hide makes a server's words fit to show: one short line, without the keys that some servers repeat.
func (e Endpoint) hide(text string) string {
	const shortestSecret = 6
	for _, values := range e.Header {
		for _, value := range values {
			if secret := strings.TrimPrefix(value, "Bearer "); len(secret) >= shortestSecret {
				text = strings.NewReplacer(secret, "[hidden]", url.QueryEscape(secret), "[hidden]").Replace(text)
			}
		}
	}
	return strings.TrimRight(safetext.Line(text, maxServerText), ".")
}

func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return "another address"
	}
	return parsed.Scheme + "://" + parsed.Host
}

// waitInWords rounds up, so that whoever waits that long is not refused again.
func waitInWords(wait time.Duration) string {
	switch {
	case wait <= 3*time.Minute:
		return "a few minutes"
	case wait <= 90*time.Minute:
		return fmt.Sprintf("%.0f minutes", math.Ceil(wait.Minutes()))
	case wait <= 48*time.Hour:
		return fmt.Sprintf("%.0f hours", math.Ceil(wait.Hours()))
	}
	return fmt.Sprintf("%.0f days", math.Ceil(wait.Hours()/24))
}
