package mcpclient

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/textfile"
)

const maxPasteBytes = 1 << 20

var (
	codeFence = regexp.MustCompile("(?m)^```.*$")
	// startsWithKey matches a block that was copied from inside its braces.
	startsWithKey = regexp.MustCompile(`^(?:\s|//.*\n|(?s:/\*.*?\*/))*"`)
	commandOrURL  = regexp.MustCompile(`^\s*(?:\$ )?(?:https?://|(?:claude|codex|gemini|npx|uvx|docker) )`)
	// indent is the space before a line, which a web page may have made unbreakable.
	indent = regexp.MustCompile(`(?m)^[ \t\x{A0}]+`)
)

type object = map[string]json.RawMessage

// pasted is a server as other programs write it.
type pasted struct {
	Type, Command, Cwd, EnvFile string
	URL, ServerURL, HTTPURL     string
	Args                        []scalar
	Env, Headers                map[string]scalar
	Disabled                    bool
	Enabled                     *bool
	HeadersHelper               string
	// OAuth is a sign-in's client as Claude Code has it, and Auth as Cursor does. Other programs use these names in other ways.
	OAuth, Auth json.RawMessage
}

// block is the servers of a text or a file, with what VS Code would ask for.
type block struct {
	servers object
	inputs  []input
}

type input struct {
	ID, Description string
	Default         scalar
	Password        bool
}

func (b block) names() []string { return slices.Sorted(maps.Keys(b.servers)) }

func (b block) input(variable string) input {
	if i := slices.IndexFunc(b.inputs, func(each input) bool { return "input:"+each.ID == variable }); i >= 0 {
		return b.inputs[i]
	}
	return input{}
}

func blockOf(root object) block {
	var settings struct {
		Inputs []input
		MCP    struct{ Inputs []input }
	}
	_ = json.Unmarshal(root["inputs"], &settings.Inputs) // Without them, a value is asked for by its name.
	_ = json.Unmarshal(root["mcp"], &settings.MCP)
	return block{servers: serversIn(root), inputs: append(settings.Inputs, settings.MCP.Inputs...)}
}

// scalar is text that may be written as a number or a boolean, as a port often is.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsAny(string(data[:1]), `"[{n`) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// parse reads a block as Claude Desktop, Claude Code, Cursor or VS Code writes it.
func parse(text string) (read block, err error) {
	if len(text) > maxPasteBytes {
		return read, fault.New(fault.Invalid, "The text is longer than %d MB.", maxPasteBytes>>20).Fix("Paste only the mcpServers block.")
	}
	pasted, err := textfile.Decode([]byte(text), "")
	if err != nil {
		return read, noServers()
	}
	parts := codeFence.Split(indent.ReplaceAllString(textfile.LF(pasted.Text), ""), -1)
	if text = strings.Join(parts, ""); len(parts) == 3 { // The words round it go, and its lines keep their numbers.
		text = strings.Repeat("\n", strings.Count(parts[0], "\n")) + parts[1]
	}
	if strings.TrimSpace(text) == "" {
		return read, noServers()
	}
	if commandOrURL.MatchString(text) {
		return read, fault.New(fault.Invalid, "The pasted text is a command or an address, not a block.").
			Fix(`Give it in the window under Program or URL, or write "name": {"command": "…"} or "name": {"url": "…"}.`)
	}
	if startsWithKey.MatchString(text) {
		text = "{" + text + "\n}"
	}
	var root object
	if err := textfile.ParseJSON("The pasted text", text, &root); err != nil {
		if strings.Contains(err.Error(), io.ErrUnexpectedEOF.Error()) { // No line is to blame.
			err = fault.New(fault.Invalid, "The pasted text ends before a brace, a bracket or a quote is closed.").Fix("Copy the whole block.")
		}
		return read, err
	}
	if isServer(root) {
		return read, fault.New(fault.Invalid, "The pasted server has no name.").Fix(`Put one before it, as in "github": { … }.`)
	}
	if read = blockOf(root); len(read.servers) == 0 {
		return read, noServers()
	}
	return read, nil
}

func noServers() error {
	return fault.New(fault.Invalid, "The pasted text holds no MCP server.").Fix(`Paste a block such as {"mcpServers": {"name": {"command": "…"}}}.`)
}

func isServer(fields object) bool {
	for key, value := range fields {
		if slices.Contains([]string{"command", "url", "serverurl", "httpurl"}, strings.ToLower(key)) && value[0] == '"' {
			return true
		}
	}
	return false
}

// serversIn finds the servers by name, under whichever key holds them, or under none.
func serversIn(root object) object {
	bare := false
	for _, key := range slices.Sorted(maps.Keys(root)) {
		var inner object
		if json.Unmarshal(root[key], &inner) != nil {
			continue
		}
		switch word := strings.ToLower(key); {
		case isServer(inner):
			bare = true
		case word == "mcpservers" || word == "servers":
			return inner
		case word == "mcp" && len(serversIn(inner)) > 0:
			return serversIn(inner)
		}
	}
	if bare {
		return root
	}
	return nil
}

func readServer(name string, raw json.RawMessage) (Config, error) {
	config := Config{Name: name}
	var p pasted
	switch {
	case json.Unmarshal(raw, &p) != nil:
		return config, config.invalid("is not written as expected").Fix("Give command or url as text, args as a list, and env and headers as objects of text.")
	case p.EnvFile != "":
		return config, config.invalid("names an envFile, which is not read").Fix("Put its variables under env; they go to the keychain.")
	case p.HeadersHelper != "":
		return config, config.invalid("names a headersHelper, which is not run").Fix("Put what it prints under headers; they go to the keychain.")
	}
	config.Command, config.Dir, config.URL = p.Command, p.Cwd, cmp.Or(p.URL, p.ServerURL, p.HTTPURL)
	config.Disabled = p.Disabled || (p.Enabled != nil && !*p.Enabled)
	for _, argument := range p.Args {
		config.Args = append(config.Args, string(argument))
	}
	config.Env, config.Headers = pairsOf(p.Env), pairsOf(p.Headers)
	config.SSE, config.Client = strings.EqualFold(p.Type, "sse"), clientOf(p.OAuth, p.Auth)
	return config.tidied()
}

func clientOf(written ...json.RawMessage) (client Client) {
	for _, each := range written {
		fields := gjson.ParseBytes(each)
		client.ID = cmp.Or(client.ID, fields.Get("clientId").String(), fields.Get("CLIENT_ID").String())
		client.Secret = cmp.Or(client.Secret, fields.Get("clientSecret").String(), fields.Get("CLIENT_SECRET").String())
		if port := fields.Get("callbackPort"); port.Type != gjson.Null && port.Raw != "0" {
			client.Port = cmp.Or(int(port.Int()), -1) // What is no number is refused with the other bad ports.
		}
		client.Scopes = cmp.Or(client.Scopes, strings.Join(lists.Map(fields.Get("scopes").Array(), gjson.Result.String), " "))
	}
	return client
}

func pairsOf(values map[string]scalar) (pairs []Pair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, Pair{Name: name, Value: string(values[name])})
	}
	return pairs
}
