package model

import (
	"cmp"
	"strings"
	"testing"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestOnlyAVariableThatWouldHaveAnEffectDiffers(t *testing.T) {
	r, server := signedInTo(t, modelserver.Anthropic)
	r.declare(object{"work": object{"baseUrl": server.URL, "api": "openai-completions", "apiKey": "$WORK_KEY", "headers": object{"X-Team": "${TEAM}"}}})
	differing := func(name, value string) string {
		found := r.Differences(func(asked string) string {
			return cmp.Or(map[string]string{name: value}[asked], r.options.Getenv(asked))
		})
		return strings.Join(lists.Map(found, func(each Difference) string { return each.Provider + " " + each.Variable }), ", ")
	}
	port := strings.TrimPrefix(r.options.Getenv("OLLAMA_HOST"), "http://127.0.0.1")
	for _, row := range [][3]string{
		{"ANTHROPIC_API_KEY", "other", "anthropic ANTHROPIC_API_KEY"}, {"ANTHROPIC_API_KEY", server.Key + "\n", ""},
		{"ANTHROPIC_WORKSPACE_ID", "other", "anthropic ANTHROPIC_WORKSPACE_ID"}, {"ANTHROPIC_BASE_URL", server.URL + "/v1/", ""},
		{"OLLAMA_HOST", server.URL, "ollama OLLAMA_HOST"}, {"OLLAMA_HOST", "0.0.0.0" + port, ""}, {"OLLAMA_HOST", "localhost" + port, ""},
		{"WORK_KEY", "other", "work WORK_KEY"}, {"TEAM", "other", "work TEAM"}, {"EDITOR", "vi", ""},
	} {
		testkit.Equal(t, differing(row[0], row[1]), row[2])
	}

	// With no model chosen, a key for a provider that comes earlier would change the default.
	testkit.Equal(t, r.ProvidersFor(t.Context(), ""), []string{ollamaID, anthropicID})
	testkit.Check(t, r.SignIn(t.Context(), anthropicID, server.Key, "", false))
	testkit.Equal(t, r.ProvidersFor(t.Context(), ""), []string{anthropicID})
	testkit.Equal(t, differing("ANTHROPIC_API_KEY", "other"), "")
}
