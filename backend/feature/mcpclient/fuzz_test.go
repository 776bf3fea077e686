package mcpclient

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func FuzzPaste(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "npx b", "args": [1, "${input:c}"], "env": {"KEY": "${D:-e}"}}}, "inputs": [{"id": "c"}]}`)
	f.Add("Add:\n```json\n\"a\": {\"url\": \"https://example.com\", \"headers\": {\"B\": \"c\"}, \"oauth\": {\"callbackPort\": 1}}, // d\n```")
	f.Fuzz(func(t *testing.T, text string) {
		read, err := parse(text)
		if err != nil {
			testkit.Fault(t, err, fault.Invalid)
			return
		}
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\ufeff") {
			testkit.Equal(t, testkit.Must(parse("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))(t), read)
		}
		for name, raw := range read.servers {
			config, err := readServer(name, raw)
			// No value can add a line to what the person is shown, or hide a part of it.
			shown := config.describe()
			if err == nil && (strings.Count(shown, "\n") > 1+len(config.Env)+len(config.Headers) || strings.ContainsAny(shown, "\r\x1b\u202e")) {
				t.Fatalf("it is shown as %q", shown)
			}
		}
	})
}

func FuzzVariables(f *testing.F) {
	f.Add("${env:A}/${B:-c}${1}", "${TOKEN}$1")
	f.Fuzz(func(t *testing.T, text, value string) {
		config := Config{Command: text, Args: []string{text + " ${TOKEN}"}, Headers: []Pair{{Name: "A", Value: text}}}
		with := func(value string) Config {
			filled, missing := config.filled(func(string) string { return value })
			testkit.Equal(t, missing, nil)
			return filled.expanded()
		}
		// Whatever a value holds, it goes in as it is, and in the same places.
		if value != "" && !strings.Contains(text, "\x00") {
			got, marked := with(value), with("\x00")
			testkit.Equal(t, []string{got.Command, got.Args[0]}, []string{strings.ReplaceAll(marked.Command, "\x00", value), strings.ReplaceAll(marked.Args[0], "\x00", value)})
		}
		testkit.Equal(t, config.expanded().Args[0] == config.Args[0] || strings.Contains(text, ":-"), true)
	})
}

func FuzzFormField(f *testing.F) {
	f.Add(`{"type":"number","minimum":1,"default":2}`, "1e3")
	f.Add(`{"type":"array","maxItems":2,"items":{"enum":["a","b"],"enumNames":["A"]}}`, "A, b")
	f.Add(`{"oneOf":[{"const":"a","title":"b"}],"minLength":1}`, "B")
	f.Fuzz(func(t *testing.T, schema, typed string) {
		var asked field
		if json.Unmarshal([]byte(schema), &asked) != nil {
			return
		}
		testkit.Lacks(t, strings.Join(asked.options(), "")+asked.expects(), "\n")
		if value, fits := asked.read(typed); fits {
			testkit.Must(json.Marshal(value))(t)
			values, _ := asked.choices()
			if text, isText := value.(string); isText && len(values) > 0 && !slices.Contains(values, text) {
				t.Fatalf("%q is not among %q", text, values)
			}
		}
	})
}
