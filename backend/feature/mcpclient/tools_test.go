package mcpclient

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func TestEveryToolGetsAValidNameOfItsOwn(t *testing.T) {
	names := rapid.OneOf(rapid.StringN(1, 128, -1), rapid.SampledFrom([]string{"a", "a.b", "a b", "a_", "_b", "1", strings.Repeat("x", 70)}))
	testkit.Property(t, func(r *rapid.T) {
		taken, count := map[string]bool{}, rapid.IntRange(1, 20).Draw(r, "count")
		for range count {
			name := alias(names.Draw(r, "server"), names.Draw(r, "tool"), taken)
			testkit.Must(agent.Tool{ToolSpec: agent.ToolSpec{Name: name, Schema: json.RawMessage(`{"type":"object"}`)}}.Checked())(t)
		}
		testkit.Equal(t, len(taken), count)
	})
}

func TestSchemasAreMendedOrRefused(t *testing.T) {
	for schema, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"$schema": "http://json-schema.org/draft-04/schema#", "properties": {"a": {"type": "array"}, "b": {"pattern": "^(?!x)"}}, "anyOf": [{}]}`: `{"properties":{"a":{"items":{},"type":"array"},"b":{}},"type":"object"}`,
		`{"properties": {"tree": {"$ref": "#"}}}`: `{"properties":{"tree":{"$ref":"#"}},"type":"object"}`,
		`{"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"anyOf": [{"$ref": "#/properties/a"}]}}}`: "round in a circle",
		`{"properties": {"a": {"$ref": "https://example.com/a"}}}`:                                              "leads nowhere",
		// What is not JSON Schema 2020-12, for which a provider refuses the whole request.
		`{"required": null, "properties": {"a": {"type": "int", "description": null, "anyOf": []}}}`:                                                              `{"properties":{"a":{}},"type":"object"}`,
		`{"required": ["a", "a"], "properties": {"a": {"type": ["array", "null", "null"]}}}`:                                                                      `{"properties":{"a":{"items":{},"type":["array","null"]}},"required":["a"],"type":"object"}`,
		`{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"type": "array", "items": [{"type": "string"}], "additionalItems": false}}}`: `"properties":{"a":{"items":{},"type":"array"}}`,
		`{"properties": {"a": {"required": true, "minimum": 0, "exclusiveMinimum": true}}}`:                                                                       `{"properties":{"a":{"minimum":0}},"type":"object"}`,
		// Values and the names of arguments are not keywords.
		`{"properties": {"type": {"const": {"type": "array", "$ref": "x"}, "default": null}}}`:          `{"properties":{"type":{"const":{"$ref":"x","type":"array"},"default":null}},"type":"object"}`,
		`{"properties": {"a": {"anyOf": [` + strings.Repeat(`{"items": {"$ref": "#"}},`, 40) + `{}]}}}`: "written out",
		`{"properties": {"a b": {}}}`: `an argument called "a b"`,
		`{"oneOf": [{}]}`:             "given by oneOf",
		`{"type": "string"}`:          `its type must be "object"`,
		`[]`:                          "not an object",
		strings.Repeat(`{"items":`, 50) + "{}" + strings.Repeat("}", 50): "levels deep",
		`{"title": "` + strings.Repeat("x", maxSchemaBytes) + `"}`:       "larger than 32 KB",
	} {
		mended, err := portable(json.RawMessage(schema), secretsOf(Config{}))
		t.Run("", func(t *testing.T) { testkit.Contains(t, fmt.Sprint(string(mended), err), want) })
	}
}

func TestAFewLargeToolsAreFoundBySearchToo(t *testing.T) {
	large := offer{listed: listed{Schema: make([]byte, maxOfferedBytes/2+1)}}
	testkit.Equal(t, []bool{tooMany([]offer{large}), tooMany([]offer{large, large})}, []bool{false, true})
}
