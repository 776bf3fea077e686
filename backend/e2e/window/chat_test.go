package window_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

// openChat opens the Assistant beside a phone. side answers the requests that offer no tools; beforeFinish runs before the last step.
func openChat(t *testing.T, side func(system, text string) string, beforeFinish func()) (person, *window.Desktop, *testphone.Phone) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	phone := adb.Plug(t)
	desk.UseAdb(adb.Env())
	desk.UseModel(modelserver.Anthropic).Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return modelserver.Say(side(request.System, request.Last().Text))
		}
		if phone.Switch("Wi-Fi") {
			beforeFinish()
		}
		return turnOnWiFi(phone)(request)
	})
	p := open(t, desk)
	p.Click("Assistant")
	return p, desk, phone
}

// reply answers the Assistant once it has asked. The text is put in by script, since xdotool types Chinese unreliably.
func (p person) reply(question, answer string) {
	p.t.Helper()
	p.WaitText(question)
	p.awaitIdle()
	if strings.ContainsFunc(answer, func(r rune) bool { return r > 127 }) {
		p.Click("Message")
		window.Eval[any](p.Window, "document.execCommand('insertText', false, '"+answer+"')")
		p.awaitDraft(answer)
		p.Press("Return")
		p.awaitDraft("")
		return
	}
	p.say(answer)
}

func (p person) scheduleDaily(desk *window.Desktop, task string) {
	p.t.Helper()
	p.Click("Schedule")
	p.Wait("document.querySelector('.schedule-dialog')")
	p.WaitText("Every day at 8:00")
	p.Click("Add schedule")
	p.awaitIn(".schedule-dialog", "Try now")
	testkit.Contains(p.t, desk.Must("run", "--assistant", "/schedule list"), "/run "+task, "Every day at 8:00")
}

// renameAssistant expects the open chat's header to follow, with no message in between.
func (p person) renameAssistant(name string) {
	p.t.Helper()
	p.openAssistantPart("Profile")
	p.Click("The Assistant’s name")
	p.Press("ctrl+a")
	p.Type(name)
	p.Press("Return")
	p.awaitIn("header h1", name)
	p.closeDialog()
}

func TestANewPersonMeetsTheAssistant(t *testing.T) {
	var released atomic.Bool
	p, desk, phone := openChat(t, func(system, text string) string {
		switch {
		case strings.Contains(system, "You sort one message"):
			return `{"mode": "task"}`
		case strings.Contains(system, "hear something now"):
			return `{"notify": true, "message": "I am in Settings, looking for the switch."}`
		case strings.Contains(system, "what came of it"):
			return `{"message": "**Wi-Fi is on**, Sam. It was off before."}`
		case strings.Contains(text, "Person: Juno"):
			return `{"reply": "Juno it is. What shall we do first?", "profile": {"assistantName": "Juno", "assistantPersona": "Cheerful"}, "writeProfile": true, "onboardingComplete": true}`
		case strings.Contains(text, "Person: Sam"):
			return `{"reply": "Lovely, Sam. What will you call me, and how should I sound?", "profile": {"userPreferredAddress": "Sam"}, "writeProfile": true}`
		}
		return `{"reply": "Hello there! Who do I have the pleasure of helping?"}`
	}, func() { testkit.Eventually(t, "the test to look", released.Load) })
	p.WaitText("Skip the introductions")
	p.inspect("chat-hello")
	p.reply("the pleasure of helping", "Sam")
	p.reply("Lovely, Sam.", "Juno, and cheerful")
	p.awaitIn(".starters", "What can you do?")
	p.Screenshot("chat-starters")
	p.reply("Juno it is.", "Turn on Wi-Fi")
	p.WaitText("I am in Settings")
	p.Screenshot("chat-working")
	released.Store(true)
	p.awaitIn(".report", "Wi-Fi is on, Sam.")
	testkit.Equal(t, []any{phone.Switch("Wi-Fi"), p.count(".progress-line")}, []any{true, 1})
	p.inspect("chat-done")
	p.scheduleDaily(desk, "Turn on Wi-Fi")
	p.inspect("chat-scheduled")
	p.Click("Done")

	desk.Must("config", "set", "theme", "dark")
	p.say("/screen")
	p.Wait("document.querySelector('.composer-card img')?.naturalWidth > 0")
	p.inspect("chat-dark")
	p.Click("Steps")
	p.WaitText("Tapped")
	p.Screenshot("chat-steps-dark")
	p.openMenu("Assistant")
	p.Click("Routines")
	p.Click("Turn on Wi-Fi 2 of 2")
	p.awaitIn(".routine", "Tapped “Wi-Fi”.")
	p.Screenshot("routines-dark")
	p.Click("Delete routine")
	p.Click("Delete it")
	p.WaitText("No routines yet")
}

func TestTheAssistantWithAModelThatReturnsNoJSON(t *testing.T) {
	for language, turns := range map[string][][2]string{
		"en": {{"what should I call you", "Sam"}, {"like to call me", "Juno"}, {"Friendly", "2"}, {"All set, Sam. I am Juno.", "Turn on Wi-Fi"}},
		"zh": {{"what should I call you", "你好"}, {"该怎么称呼你", "小明"}, {"起个什么名字", "默认"}, {"说话风格", "简洁"}, {"都记下了，小明。我是小袋。", "打开无线网络"}},
	} {
		t.Run(language, func(t *testing.T) {
			p, desk, phone := openChat(t, func(string, string) string { return "As a language model, I prefer prose." }, func() {})
			for _, turn := range turns {
				p.reply(turn[0], turn[1])
			}
			p.awaitIn(".report", "Wi-Fi is on now.")
			testkit.Equal(t, phone.Switch("Wi-Fi"), true)
			p.Screenshot("chat-template-" + language)
			if language == "en" {
				p.renameAssistant("Vega")
			}
			p.scheduleDaily(desk, turns[len(turns)-1][1])
		})
	}
}

func TestNarrationReachesTheTrayWhileTheWindowIsHidden(t *testing.T) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	phone, tray := adb.Plug(t), desk.StartTray()
	desk.UseAdb(adb.Env())
	listed := func(text string) func() bool {
		return func() bool { return strings.Contains(strings.Join(tray.Labels(), "\n"), text) }
	}
	desk.UseModel(modelserver.Anthropic).Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return modelserver.Say(`{"notify": true, "message": "In Settings."}`)
		}
		if phone.Switch("Wi-Fi") {
			testkit.Eventually(t, "the progress", listed("“Wi-Fi”: In Settings."))
		}
		return turnOnWiFi(phone)(request)
	})
	hide(t, desk.Open())
	desk.Must("run", "--phone", "", "Wi-Fi")
	testkit.Eventually(t, "the outcome", listed("“Wi-Fi” is done: In Settings."))
}
