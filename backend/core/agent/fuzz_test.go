package agent_test

import (
	"encoding/json"
	"testing"

	"sidepocket/backend/testkit"
)

func FuzzArguments(f *testing.F) {
	checked := testkit.Must(tool("note").Checked())(f)
	f.Add(`{"text": "7", "count": "2.0", "tags": "[\"a\"]"}`)
	f.Add(`{"text": "", "count": 9007199254740993, "tags": null}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		repaired, err := checked.Validate(arguments)
		if err != nil {
			testkit.Contains(t, err.Error(), "call note again")
			return
		}
		var before, after map[string]any
		testkit.Check(t, json.Unmarshal(repaired, &after))
		_ = json.Unmarshal([]byte(arguments), &before) // Only its text is compared.
		testkit.Equal(t, after["text"], before["text"])
		testkit.Must(checked.Validate(string(repaired)))(t)
	})
}
