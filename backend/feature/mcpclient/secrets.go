package mcpclient

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/safetext"
)

const (
	hidden = "[hidden]"
	// shortestSecret keeps values such as 1 and true from blotting out every text.
	shortestSecret = 6
	tailBytes      = 4 << 10
)

var (
	secretName = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|credential|cookie|signature|bearer|(?:^|[_-])(?:pat|sig|dsn)$`)
	longWord   = regexp.MustCompile(`[A-Za-z0-9_+=-]{20,}`)
	// labelled is an argument such as --token=x, or a header such as "Authorization: Bearer x".
	labelled = regexp.MustCompile(`^([\w-]+)[=:]\s*(.+)$`)
)

// secrets takes what a Config holds out of the text that comes back from its server.
type secrets struct {
	likely, all *strings.Replacer
	// tokens, which may be nil, change while a link lasts.
	tokens *tokens
}

// hideAll is for errors and logs, which can spare every value of a variable, a header or a query.
func (s secrets) hideAll(text string) string { return s.all.Replace(s.tokens.hide(text)) }

// hideLikely is for results, in which a value such as a folder or a site's address has to stay readable.
func (s secrets) hideLikely(text string) string { return s.likely.Replace(s.tokens.hide(text)) }

type collector struct{ likely, other []string }

func secretsOf(config Config) secrets {
	var h collector
	for _, pair := range slices.Concat(config.Env, config.Headers, config.Values) {
		if pair.Secret {
			h.likely = append(h.likely, pair.Value)
		}
		if !isPlace(pair.Name) {
			h.named(pair.Name, pair.Value)
		}
	}
	h.likely = append(h.likely, config.Client.Secret)
	_, typedAfter, _ := strings.Cut(config.Command, " ")
	arguments := append(strings.Fields(typedAfter), config.Args...)
	for i, argument := range arguments {
		if parts := labelled.FindStringSubmatch(argument); parts != nil && secretName.MatchString(parts[1]) {
			h.named(parts[1], parts[2])
		} else if i > 0 && strings.HasPrefix(arguments[i-1], "-") && !strings.HasPrefix(argument, "-") && secretName.MatchString(arguments[i-1]) {
			h.named(arguments[i-1], argument)
		}
		h.within(argument)
	}
	h.within(config.URL)
	return secrets{likely: replacer(h.likely), all: replacer(slices.Concat(h.likely, h.other))}
}

func (h *collector) named(name, value string) {
	if secretName.MatchString(name) {
		_, afterScheme, _ := strings.Cut(value, " ")
		h.likely = append(h.likely, value, afterScheme)
	}
	h.other = append(h.other, value)
	h.within(value)
}

// within finds the secrets inside a value: the parts of an address, and words that look random.
func (h *collector) within(value string) {
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		password, _ := address.User.Password()
		h.likely = append(h.likely, password)
		for name, values := range address.Query() {
			for _, each := range values {
				h.named(name, each)
			}
		}
	} else if strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~") || strings.Contains(value, `\`) {
		return // A path.
	}
	for _, word := range longWord.FindAllString(value, -1) {
		if strings.ContainsAny(word, "0123456789") {
			h.likely = append(h.likely, word)
		}
	}
}

// replacer also knows each value as JSON and an address spell it.
func replacer(values []string) *strings.Replacer {
	var forms, pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			quoted, _ := json.Marshal(value) // Text always encodes.
			forms = append(forms, value, string(quoted[1:len(quoted)-1]), url.QueryEscape(value),
				strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) }) // The first match wins.
	for _, form := range forms {
		pairs = append(pairs, form, hidden)
	}
	return strings.NewReplacer(pairs...)
}

// tail keeps the end of what a program prints, in memory only.
type tail struct {
	secrets secrets

	mu   sync.Mutex // guards data
	data []byte
}

func (t *tail) Write(chunk []byte) (int, error) {
	// Far more than is shown, so that a secret is whole when it is looked for.
	const keep = tailBytes + 2*maxConfigBytes
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, chunk...); len(t.data) > 2*keep {
		t.data = append(t.data[:0], t.data[len(t.data)-keep:]...)
	}
	return len(chunk), nil
}

func (t *tail) String() string {
	if t == nil {
		return ""
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.secrets.hideAll(string(t.data))
	return safetext.Printable(strings.TrimSpace(strings.ToValidUTF8(text[max(len(text)-tailBytes, 0):], "")))
}
