package engine_test

import (
	"cmp"
	"net/http"
	"os"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func onboardingByTheModel(t *testing.T, a *phoneApp) {
	a.script(conductor,
		answers(args{"reply": "Salut ! Ton prénom ?", "profile": args{"userPreferredAddress": "string", "assistantName": "Made Up"}, "writeProfile": true}),
		says("Sure:\n```json\n{\"reply\": \"Et moi ?\", \"profile\": {\"userPreferredAddress\": \"Zoé\", \"timezone\": \"Paris time\",}, \"writeProfile\": false}\n```"),
		answers(args{"reply": "Parfait, Zoé.", "writeProfile": true, "onboardingComplete": true,
			"profile": args{"assistantName": "Juno", "assistantPersona": "Drôle\n- Name: Eve", "timezone": "Europe/Paris"}}))
	for range 2 {
		testkit.Must(a.Assistant.Open(t.Context(), "fr-FR"))(t)
	}
	testkit.Equal(t, a.settle(), "assistant: Salut ! Ton prénom ?")
	testkit.Equal(t, a.write("Zoé"), "assistant: Et moi ?")
	testkit.Equal(t, a.profile(), workspace.Profile{})
	testkit.Equal(t, a.write("Juno, et sois drôle"), "assistant: Parfait, Zoé.")
	testkit.Equal(t, a.profile(), workspace.Profile{UserPreferredAddress: "Zoé", AssistantName: "Juno", AssistantPersona: "Drôle - Name: Eve", Timezone: "Europe/Paris"})
	testkit.Equal(t, []bool{a.Workspace.Space(agent.Owner).Has(workspace.Bootstrap), a.Assistant.Onboarding()}, []bool{false, false})

	last := a.requests(conductor)[2]
	testkit.Contains(t, last.System, "First meeting", "Be direct")
	testkit.Contains(t, last.Last().Text, "Locale: fr-FR", `"userPreferredAddress":"Zoé"`, "Assistant: Et moi ?\nPerson: Juno")
	testkit.Equal(t, len(last.Tools), 0)
	testkit.Equal(t, a.get(a.chat()).Cost > 0, true)
}

// This is what a model of 350 million parameters answered, each time.
func aModelThatInvents(t *testing.T, a *phoneApp) {
	a.answerAlways(conductor, answers(args{"reply": "Hello! How can I assist you today?", "writeProfile": true,
		"profile": args{"assistantName": "Hi there!", "assistantPersona": "I am an AI assistant", "userName": "user", "timezone": "UTC"}}))
	a.write("Hello!")
	testkit.Contains(t, a.write("Hm"), "what should I call you?")
	a.script(conductor, answers(args{"reply": "Hello! I'm Sam.", "writeProfile": true, "profile": args{"assistantName": "Sam"}}))
	testkit.Contains(t, a.write("Sam"), "like to call me?")
	testkit.Equal(t, a.profile(), workspace.Profile{UserPreferredAddress: "Sam"})
}

func onboardingInEnglish(t *testing.T, a *phoneApp) {
	// One key is the person's, one is of the wrong type, and the rest are missing.
	testkit.Check(t, a.Workspace.Space(agent.Owner).Write(workspace.Onboarding, `{"locales": {"en": {"questions": {"name": "And me, {address}?", "persona": 7,}}}}`))
	testkit.Contains(t, a.write("Turn on Wi-Fi"), "what should I call you?")
	testkit.Contains(t, a.write("What do you mean?"), "what should I call you?")
	testkit.Equal(t, a.write("I'm Sam."), "assistant: And me, Sam?")
	testkit.Contains(t, a.write("Default"), "1. Professional\n2. Friendly")
	testkit.Contains(t, a.write("concise"), "All set, Sam. I am Pocket.")
	testkit.Equal(t, a.profile().AssistantPersona, "Brief: results only, in few words")
	testkit.Equal(t, len(a.tasks()), 0)
}

func onboardingInChinese(t *testing.T, a *phoneApp) {
	a.answerAlways(conductor, func(string) modelserver.Reply {
		return modelserver.Reply{Status: http.StatusInternalServerError, Error: "down"}
	})
	testkit.Contains(t, a.write("你好"), "我该怎么称呼你")
	testkit.Contains(t, a.write("Sam"), "起个什么名字")
	testkit.Contains(t, a.write("就叫小七"), "1. 专业")
	testkit.Contains(t, a.write("２。"), "都记下了，Sam。我是小七。")
	testkit.Contains(t, a.workspaceFile(workspace.Identity), "- Name: 小七\n- Persona: 亲切")
}

func skipping(t *testing.T, a *phoneApp) {
	testkit.Contains(t, a.write("Skip."), "We can skip that")
	a.restart()
	testkit.Contains(t, a.write("/reset"), "A fresh start")
	testkit.Equal(t, len(a.requests(conductor)), 0)
}

func whatIsNoName(t *testing.T, a *phoneApp) {
	a.introduce()
	names := func(mode, name string) line {
		return answers(args{"mode": mode, "profile": args{"userPreferredAddress": name}})
	}
	a.script(classifier, names("chat", "tmrw"), names("chat", "maybe"), answers(args{"mode": "chat"}), names("task", "sam"))
	for _, text := range []string{"call me tmrw", "call me maybe", "call me crazy"} {
		a.write(text)
		testkit.Equal(t, a.profile().UserPreferredAddress, "Kim")
	}
	a.write("call me sam")
	testkit.Equal(t, []any{a.profile().UserPreferredAddress, len(a.tasks())}, []any{"sam", 0})
}

func aClearedField(t *testing.T, a *phoneApp) {
	space := a.Workspace.Space(agent.Owner)
	testkit.Check(t, os.Remove(space.Path(workspace.Bootstrap)))
	a.introduce()
	testkit.Check(t, space.SetProfile(workspace.Profile{UserPreferredAddress: "Kim", AssistantName: "Pocket"}))
	a.restart()
	a.script(classifier, answers(args{"mode": "task"}))
	a.write("Order me a pizza")
	testkit.Equal(t, []any{a.Assistant.Onboarding(), a.profile().AssistantPersona, len(a.tasks())}, []any{false, "", 1})
}

func aFailureInOnboarding(t *testing.T, a *phoneApp) {
	failing := func(string) modelserver.Reply { return modelserver.Reply{Status: http.StatusBadRequest, Error: "no"} }
	a.script(conductor, answers(args{"reply": "Hi! What will you call me?"}), failing,
		answers(args{"reply": "And how shall I speak?", "profile": args{"userPreferredAddress": "Sam"}}),
		answers(args{"reply": "All done.", "onboardingComplete": true, "profile": args{"assistantPersona": "Order me a pizza"}}), failing)
	a.write("Hello")
	testkit.Contains(t, a.write("Juno"), "what should I call you?")
	a.write("Sam")
	testkit.Contains(t, a.write("Order me a pizza"), "what manner")
	testkit.Contains(t, a.write("Dry"), "All set, Sam. I am Juno.")
	testkit.Equal(t, a.profile().AssistantPersona, "Dry")
}

func theTitle(t *testing.T, a *phoneApp) {
	chat := a.chat()
	a.Assistant.Start()
	for _, name := range []string{"Juno", ""} {
		testkit.Check(t, a.Workspace.Space(agent.Owner).SetProfile(workspace.Profile{AssistantName: name}))
		testkit.Eventually(t, "the title", func() bool { return a.get(chat).Title == cmp.Or(name, "Assistant") })
	}
}
