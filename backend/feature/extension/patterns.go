package extension

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/agent"
)

var patternKey = regexp.MustCompile(`"pattern":("(?:[^"\\]|\\.)*")`)

// replaceForeignPatterns puts another field in the place of each pattern that only JavaScript can compile, such as a look-ahead.
// It works on the text, since the order of the properties matters to a model.
func replaceForeignPatterns(schema json.RawMessage, with func(pattern string) (key, value string)) json.RawMessage {
	return patternKey.ReplaceAllFunc(schema, func(field []byte) []byte {
		var pattern string
		_ = json.Unmarshal(patternKey.FindSubmatch(field)[1], &pattern) // The schema is valid JSON.
		if _, err := regexp.Compile(pattern); err == nil {
			return field
		}
		key, value := with(pattern)
		encoded, _ := json.Marshal(map[string]string{key: value}) // Two strings.
		return encoded[1 : len(encoded)-1]
	})
}

func withoutForeignPatterns(schema json.RawMessage) json.RawMessage {
	return replaceForeignPatterns(schema, func(pattern string) (string, string) { return "$comment", pattern })
}

// checkForeignPatterns has the module say which texts of the arguments fit each such pattern, and validates with a list of those in its place.
func (v *version) checkForeignPatterns(ctx context.Context, declared tool, arguments string) (err error) {
	var patterns []string
	schema := replaceForeignPatterns(declared.Parameters, func(pattern string) (string, string) {
		var fitting []string
		patterns, err = append(patterns, pattern), errors.Join(err, v.enter(ctx, "fitting", object{"pattern": pattern, "json": arguments}, nil, &fitting))
		return "pattern", "^(?:" + strings.Join(append(lists.Map(fitting, regexp.QuoteMeta), `[^\s\S]`), "|") + ")$"
	})
	if err != nil || patterns == nil {
		return err
	}
	narrowed, err := agent.Tool{ToolSpec: agent.ToolSpec{Name: declared.Name, Schema: schema}, Kinds: sessionKinds, Prepare: declared.checked.Prepare}.Checked()
	if err != nil {
		return err
	}
	if _, err := narrowed.Validate(arguments); err != nil {
		return fault.New(fault.Invalid, "Not run: an argument does not fit its pattern, %s.", strings.Join(patterns, " or "))
	}
	return nil
}
