package mcpclient

import (
	"cmp"
	"encoding/json"
	"math"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
)

const (
	maxServers     = 30
	maxName        = 40
	maxConfigBytes = 32 << 10
)

// assignment starts a shell's command line, as in KEY=value npx server.
var assignment = regexp.MustCompile(`^\w+=`)

// Config is how a server is started, with Command, or reached, with URL.
type Config struct {
	Name    string   `json:"name"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Dir is where the program runs; "" is the home folder.
	Dir     string `json:"dir"`
	Env     []Pair `json:"env"`
	URL     string `json:"url"`
	Headers []Pair `json:"headers"`
	// SSE has the older transport tried first.
	SSE    bool   `json:"sse,omitempty"`
	Client Client `json:"client"`
	// Values holds what the placeholders in all of the above stand for.
	Values []Pair `json:"values"`
	// Disabled adds the server turned off.
	Disabled bool `json:"disabled,omitempty"`
}

// Client is how the app signs in to a server that does not let apps register themselves. Any of it may be empty.
type Client struct {
	ID     string `json:"id,omitempty"`
	Secret string `json:"secret,omitempty"`
	// Port is the one in the client's registered address, http://localhost:PORT/callback.
	Port int `json:"port,omitempty"`
	// Scopes, with spaces between, are asked for instead of those that the server names.
	Scopes string `json:"scopes,omitempty"`
}

// Pair is a variable or a header.
type Pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Secret marks the value of a placeholder that was asked for as a password, whatever its name.
	Secret bool `json:"secret,omitempty"`
	// Kept stands in a form for the value that is stored: it is that pair's place in its list, from 1.
	Kept int `json:"kept,omitempty"`
}

func (c Config) invalid(problem string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "The server %s "+problem+".", append([]any{safetext.Quoted(c.Name, maxName)}, args...)...)
}

// checked tidies a Config, and judges it as it would run. Its errors repeat no value, since any may be a secret.
func (c Config) checked() (_ Config, err error) {
	if c, err = c.tidied(); err != nil {
		return c, err
	}
	c, missing := c.filled(func(string) string { return "" })
	encoded, _ := json.Marshal(c) // Plain data.
	running := c.expanded()
	switch {
	case len(encoded) > maxConfigBytes:
		return c, c.invalid("has more than %d KB of settings", maxConfigBytes>>10).Fix("Keep long values in a file that the server reads.")
	case missing != nil:
		return c, c.invalid("uses `${%s}`, which has no value", missing[0]).Fix("Give it one, or put the value in its place; it goes to the keychain.")
	case c.URL != "":
		return c, running.checkRemote()
	}
	for i, variable := range running.Env {
		if variable.Name == "" || strings.ContainsAny(variable.Name, "= \x00") || strings.Contains(variable.Value, "\x00") {
			return c, c.invalid("cannot be given its variable number %d", i+1).Fix("Use a name with no space or = in it, and put the value beside it.")
		}
	}
	return c, nil
}

// serverName has no slash, which parts the server from the tool in a grant.
func serverName(typed string) string {
	return strings.ReplaceAll(safetext.Line(typed, 2*maxName), "/", "-")
}

// tidied is the part of checked that needs no values.
func (c Config) tidied() (Config, error) {
	c.Name = serverName(c.Name)
	c.Command, c.Dir, c.URL = strings.TrimSpace(c.Command), strings.TrimSpace(c.Dir), strings.TrimSpace(c.URL)
	switch {
	case c.Name == "":
		return c, fault.New(fault.Invalid, "The server has no name.").Fix("Give it a short one, such as github.")
	case len([]rune(c.Name)) > maxName:
		return c, c.invalid("has a name of more than %d characters", maxName).Fix("Shorten it.")
	case (c.Command == "") == (c.URL == ""):
		return c, c.invalid("needs either a command or a URL").Fix("Give exactly one of them.")
	case c.URL != "":
		c.Args, c.Dir, c.Env, c.Headers = nil, "", nil, tidy(c.Headers)
		c.Client.ID, c.Client.Secret = strings.TrimSpace(c.Client.ID), strings.TrimSpace(c.Client.Secret)
		for i, header := range c.Headers {
			c.Headers[i].Value = strings.TrimSpace(strings.ReplaceAll(header.Value, "\u00a0", " ")) // As copied from a web page.
		}
		return c, nil
	case assignment.MatchString(c.Command):
		return c, c.invalid("has a command that starts with a variable").Fix("Give the variable apart from the command, under env.")
	}
	// Cursor takes a whole command line. A path with spaces in it stays whole.
	if words := strings.Fields(c.Command); len(c.Args) == 0 && !strings.ContainsAny(words[0], `/\`) && len(words) > 1 {
		if strings.ContainsAny(c.Command, `"'`) {
			return c, c.invalid("has quotes in its command").Fix("Give the program alone, and its arguments apart from it.")
		}
		c.Command, c.Args = words[0], words[1:]
	}
	c.Env, c.Headers, c.SSE, c.Client = tidy(c.Env), nil, false, Client{}
	return c, nil
}

func (c Config) checkRemote() error {
	if address, err := url.Parse(c.URL); err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return c.invalid("has a URL that cannot be used").Fix("Give a whole address, starting with https:// or http://.")
	}
	if c.Client.Port < 0 || c.Client.Port > math.MaxUint16 {
		return c.invalid("has a callback port that does not exist").Fix("Give one from 1 to %d, or none.", math.MaxUint16)
	}
	for i, header := range c.Headers {
		if !httpguts.ValidHeaderFieldName(header.Name) || !httpguts.ValidHeaderFieldValue(header.Value) {
			return c.invalid("cannot be sent its header number %d", i+1).Fix("Use a name such as Authorization, with no colon, and a value of one line.")
		}
	}
	return nil
}

// signsIn is true of a server that a browser sign-in could be used with.
func (c Config) signsIn() bool {
	return c.URL != "" && !slices.ContainsFunc(c.Headers, func(header Pair) bool { return strings.EqualFold(header.Name, "Authorization") })
}

// tidy drops a form's empty rows.
func tidy(pairs []Pair) (kept []Pair) {
	for _, pair := range pairs {
		if pair.Name = strings.TrimSpace(pair.Name); pair != (Pair{}) {
			kept = append(kept, pair)
		}
	}
	return kept
}

// sameServer ignores variables and headers, so that a new key costs no grant.
func (c Config) sameServer(other Config) bool {
	c, other = c.expanded(), other.expanded()
	return c.Name == other.Name && c.Command == other.Command && slices.Equal(c.Args, other.Args) && c.Dir == other.Dir && c.URL == other.URL
}

// place is the part of an expanded Config that is safe to store and show.
func (c Config) place() string {
	if address, err := url.Parse(c.URL); c.URL != "" && err == nil {
		return address.Host
	}
	program := c.Command
	if _, err := os.Stat(folder.ExpandHome(os.Getenv, program)); err != nil {
		program, _, _ = strings.Cut(program, " ") // Arguments may have been typed after it.
	}
	program = path.Base(strings.ReplaceAll(program, `\`, "/"))
	return safetext.Line(secretsOf(c).hideAll(program), 60)
}

func blanked(pairs []Pair) []Pair {
	names := make([]Pair, len(pairs))
	for i, pair := range pairs {
		names[i] = Pair{Name: pair.Name, Secret: pair.Secret, Kept: i + 1}
	}
	return names
}

// refilled undoes blanked, for the values that are still empty. A row goes by its place, since its name may have been changed;
// a new row by its name.
func refilled(pairs, old []Pair) []Pair {
	pairs = slices.Clone(pairs)
	for i, pair := range pairs {
		place := cmp.Or(pair.Kept, 1+slices.IndexFunc(old, func(o Pair) bool { return o.Name == strings.TrimSpace(pair.Name) }))
		if pairs[i].Kept = 0; pair.Value == "" && place > 0 && place <= len(old) {
			pairs[i].Value = old[place-1].Value
		}
	}
	return pairs
}
