package helper

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"sidepocket/backend/testkit"
)

func FuzzObject(f *testing.F) {
	f.Add("<think>{</think>```json\n{\"Re_ply\": \"a\nb\", \"c\": {\"d\": [1,]\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if found := Find(text, "reply"); found != nil && found.get("reply") == nil && len(found) == 1 {
			t.Fatalf("%v lacks the key", found)
		}
		// No value ends its object early, even where the closing brace is left off.
		if written := string(testkit.Must(json.Marshal(text))(t)); utf8.ValidString(text) && len(written) < maxReply/2 {
			testkit.Equal(t, Find(`Here: {"reply": `+written, "reply"), Object{"reply": text})
		}
	})
}
