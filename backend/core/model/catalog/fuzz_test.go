package catalog

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"sidepocket/backend/testkit"
)

func FuzzLists(f *testing.F) {
	f.Add(`{"data":[{"id":"a","context_length":9,"reasoning":{},"pricing":{"prompt":"1e-6","completion":"0","overrides":[{"min_prompt_tokens":5}]}},` +
		`{"id":"b","display_name":"B","max_tokens":1,"capabilities":{"thinking":{"types":{"adaptive":{"supported":true}}}}}],"models":[{"name":"models/c","slug":"c","visibility":"list"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		answer := gjson.Parse(text)
		compatible, _ := CompatibleList(answer)
		for _, list := range [][]Model{compatible, AnthropicList(answer), OpenAIList(answer, time.Time{}), PlanList(answer), GeminiList(answer)} {
			seen := map[string]bool{"": true}
			for _, m := range list {
				if seen[m.ID] || strings.ContainsFunc(m.ID+m.Name, unicode.IsControl) || min(m.Window, m.MaxOutput) < 0 || m.Window > MaxWindow || (m.Price != nil && min(m.Price.Input, m.Price.Output) < 0) {
					t.Fatalf("got %+v", m)
				}
				seen[m.ID] = true
				testkit.Must(json.Marshal(m))(t)
			}
		}
	})
}
