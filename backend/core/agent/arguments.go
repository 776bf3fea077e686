package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"sidepocket/backend/base/fault"
)

// toolName is the alphabet that every provider accepts.
var toolName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`)

// Checked returns the tool ready to Validate, or says what is wrong with its name or its schema.
func (t Tool) Checked() (_ Tool, err error) {
	if !toolName.MatchString(t.Name) {
		return t, fault.New(fault.Invalid, "%q is not a valid tool name.", t.Name).Fix("Use up to 64 letters, digits, _ and -.")
	}
	if t.schema.Resolved != nil && bytes.Equal(t.schema.encoded, t.Schema) {
		return t, nil
	}
	t.schema.encoded = t.Schema
	if t.schema.Resolved, err = resolveSchema(t.Schema); err != nil {
		return t, fault.New(fault.Invalid, "The schema of the tool %s is not valid: %v.", t.Name, err).Fix("Correct the schema.")
	}
	return t, nil
}

// Validate checks a call's arguments against the tool's schema. It first repairs what is unambiguous:
// no arguments at all, null for a field that does not take it, and a number, boolean or list sent as a string.
func (t Tool) Validate(arguments string) (json.RawMessage, error) {
	if strings.TrimSpace(arguments) == "" {
		arguments = "{}"
	}
	decoded, _ := decodeExactly(arguments)
	fields, isObject := decoded.(map[string]any)
	if !isObject {
		return nil, errors.New("the arguments are not one complete JSON object; " + t.usage())
	}
	for name, value := range fields {
		if property := t.schema.Schema().Properties[name]; value == nil && !takesNull(property) {
			delete(fields, name)
		} else if property != nil {
			fields[name] = unquote(value, property)
		}
	}
	repaired, err := json.Marshal(fields)
	var plain any // The validator takes a json.Number for a string.
	if err == nil {
		err = json.Unmarshal(repaired, &plain)
	}
	if err == nil {
		err = t.schema.Validate(plain)
	}
	if err != nil {
		return nil, fmt.Errorf("the arguments do not fit the schema: %w; %s", err, t.usage())
	}
	return repaired, nil
}

func (t Tool) usage() string {
	if required := t.schema.Schema().Required; len(required) > 0 {
		return fmt.Sprintf("call %s again, with %s", t.Name, strings.Join(required, ", "))
	}
	return fmt.Sprintf("call %s again", t.Name)
}

func takesNull(schema *jsonschema.Schema) bool {
	return schema != nil && (schema.Type == "null" || slices.Contains(schema.Types, "null") ||
		slices.ContainsFunc(schema.AnyOf, takesNull) || slices.ContainsFunc(schema.OneOf, takesNull))
}

func unquote(value any, property *jsonschema.Schema) any {
	text, isText := value.(string)
	if !isText || property.Type == "" || property.Type == "string" {
		return value
	}
	if decoded, ok := decodeExactly(text); ok {
		return decoded
	}
	return value
}

// decodeExactly keeps every digit of a whole number, since a rounded id names something else.
func decodeExactly(text string) (value any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
		return nil, false
	}
	return plainFractions(value), true
}

// plainFractions turns a number such as 2.0 into one that an integer field takes.
func plainFractions(value any) any {
	switch typed := value.(type) {
	case json.Number:
		if number, err := typed.Float64(); err == nil && strings.ContainsAny(typed.String(), ".eE") {
			return number
		}
	case []any:
		for i, item := range typed {
			typed[i] = plainFractions(item)
		}
	case map[string]any:
		for name, field := range typed {
			typed[name] = plainFractions(field)
		}
	}
	return value
}

func resolveSchema(encoded json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(encoded, &schema); err != nil {
		return nil, err
	}
	if schema.Type != "object" {
		return nil, errors.New(`its type must be "object"`)
	}
	return schema.Resolve(nil)
}
