package schema_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"sidepocket/backend/core/model/schema"
)

func FuzzSimplify(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"oneOf":[{"const":"x"},{"type":["null"]}]},"c":{"type":"array","items":{"$ref":"#/properties/b"}}},"required":["a"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var check func(node any)
		check = func(node any) {
			fields := node.(map[string]any)
			if (fields["type"] == nil) == (fields["anyOf"] == nil) || fields["$ref"] != nil {
				t.Fatalf("Gemini would refuse %v", fields)
			}
			choices, _ := fields["anyOf"].([]any)
			properties, _ := fields["properties"].(map[string]any)
			for _, each := range slices.AppendSeq(choices, maps.Values(properties)) {
				check(each)
			}
			if fields["type"] == "array" {
				check(fields["items"])
			}
		}
		check(schema.Simplify(json.RawMessage(text)))
	})
}
