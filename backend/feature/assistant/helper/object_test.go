package helper

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/testkit"
)

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		`{"reply": "Hi"}`: "Hi",
		"Here {you} go:\n```json\n{\"Reply\": \"Hi\",}\n```\nAnything else?": "Hi",
		`<think>{"reply": "No"}</think>{"reply": "a } and a \" and a {"}`:    `a } and a " and a {`,
		"{\"reply\": \"Two\nlines\"}":                                        "Two\nlines",
		`{"answer": {"reply": "Inside"}}`:                                    "Inside",
		"```\n{\"reply\": \"Open\", \"profile\": {\"a\": 1}\n```":            "Open",
		`{"reply": "Cut of`:              "",
		`{"other": "Hi"}`:                "",
		`{"reply": 7}`:                   "",
		strings.Repeat("{", 100_000):     "",
		strings.Repeat(`{"a":`, 100_000): "",
	} {
		if got := Find(text, "reply").Text("reply"); got != want {
			t.Errorf("%.60q: got %q, want %q", text, got, want)
		}
	}
	testkit.Equal(t, Find(`{"write_profile": "True"}`, "writeProfile").Is("writeProfile"), true)
}

func TestAnyTextSurvivesAnyProse(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		prose := rapid.StringMatching(`[a-z .:"}\n]{0,20}`)
		want := strings.TrimSpace(rapid.String().Draw(t, "reply"))
		encoded, _ := json.Marshal(map[string]string{"reply": want})
		if got := Find(prose.Draw(t, "before")+string(encoded)+prose.Draw(t, "after"), "reply").Text("reply"); got != want {
			t.Fatalf("got %q", got)
		}
	})
}
