package pi_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/model/pi"
	"sidepocket/backend/testkit"
)

func FuzzModelsFile(f *testing.F) {
	f.Add(`{"providers": {"own": {"baseUrl": "example.com/v1/", "api": "OpenAI-Responses", "models": [{"id": " a", "maxTokens": 1, "cost": {"input": 1, "output": 2}}]}}}`)
	f.Add("\ufeff" + `{"providers": {"known": {"models": [{"id": "a"}]}, "a/b": null, "c": {"baseUrl": "http://me:pw@example.com?a"}}}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		testkit.WriteFile(t, dir, "models.json", text)
		providers, err := pi.Dir(dir).Providers([]string{"known"})
		if err != nil {
			testkit.Contains(t, err.Error(), "models.json")
		}
		// An entry either says what is wrong with it or can be used as it is.
		for _, p := range providers {
			if p.Problem != nil {
				testkit.Fault(t, p.Problem, fault.Invalid, "models.json")
				continue
			}
			address, known := testkit.Must(url.Parse(p.BaseURL))(t), p.ID == "known"
			web := slices.Contains([]string{"http", "https"}, address.Scheme) && address.Host != "" && address.User == nil && address.RawQuery == ""
			if p.ID == "" || strings.Contains(p.ID, "/") || (!web && (!known || p.BaseURL != "")) {
				t.Fatalf("accepted %+v", p)
			}
			for _, m := range p.Models {
				spoken := slices.Contains([]string{pi.Completions, pi.Responses, pi.Anthropic, pi.Gemini}, m.API) || (known && m.API == "")
				if facts := m.Facts(); m.ID == "" || !spoken || facts.Window < 0 || facts.MaxOutput < 0 || (facts.Price == nil) != (m.Cost == nil) {
					t.Fatalf("accepted %+v", m)
				}
			}
		}
	})
}

func FuzzValue(f *testing.F) {
	for _, text := range []string{"Bearer $KEY", "${A}:${B}", "pa$KEY", "!echo $KEY", "$${A}$B"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// It reads just the variables that it names, and what they hold is not expanded again.
		value, read := pi.Value(text), []string{}
		resolved := value.Resolve(func(name string) string {
			read = append(read, name)
			return "${INNER}"
		})
		testkit.Equal(t, strings.Join(read, " "), strings.Join(value.Variables(), " "))
		switch {
		case value.IsCommand():
			testkit.Equal(t, resolved, "")
		case len(read) == 0:
			testkit.Equal(t, resolved, strings.TrimSpace(text))
		default:
			testkit.Equal(t, strings.Count(resolved, "${INNER}"), len(read))
			testkit.Equal(t, value.Resolve(func(string) string { return "" }), "")
		}
	})
}
