package window_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/botserver"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

// startTelegram gives a desktop a keychain and a Telegram.
func startTelegram(t *testing.T, desk *window.Desktop) *botserver.Server {
	bot := botserver.Start(t, time.Now)
	desk.Bus.StartKeychain()
	desk.Must("config", "set", "telegram.baseUrl", bot.URL)
	return bot
}

func (p person) connectBot(token string) {
	p.t.Helper()
	p.Click("Bot token")
	p.Press("ctrl+a")
	p.Type(token)
	p.Wait("document.activeElement.value.endsWith('" + token[len(token)-4:] + "')")
	p.submit()
}

// redeem sends the code that the dialog shows.
func (p person) redeem(user *botserver.User) {
	p.t.Helper()
	p.Wait("document.querySelector('.invite-code')")
	user.Say(window.Eval[string](p.Window, "document.querySelector('.invite-code').innerText"))
	user.Await("You are linked")
	p.Wait("!document.querySelector('.invite-dialog')")
}

func TestATaskFromTelegramSurvivesAKill(t *testing.T) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	desk.UseAdb(adb.Env())
	d := phoneDesk{desk, desk.UseModel(modelserver.Anthropic), adb.Plug(t)}
	bot := startTelegram(t, desk)
	kim := bot.User("Kim")
	progressed := make(chan struct{})
	var steps atomic.Int32
	var narrated atomic.Bool
	d.server.Answer(func(request modelserver.Request) modelserver.Reply {
		switch {
		case len(request.Tools) == 0 && strings.Contains(request.System, "whether the person should hear something now") && narrated.CompareAndSwap(false, true):
			return modelserver.Say(`{"notify": true, "message": "I am in Settings."}`)
		case len(request.Tools) == 0:
			return modelserver.Say("{}")
		}
		switch steps.Add(1) {
		case 1:
			return modelserver.Call("launch_app", object{"packageName": testphone.SettingsApp})
		case 2:
			return tapping("Wi-Fi")(request.Last().Text)
		case 3:
			select {
			case <-progressed:
			case <-t.Context().Done():
			}
			return modelserver.Call("request_human_auth", object{"capability": "nfc", "instruction": "Hold the card to the phone."})
		}
		return modelserver.Call("finish", object{"message": "Wi-Fi is on."})
	})
	p := open(t, desk)
	p.openMenu("People")
	p.connectBot(botserver.Token)
	p.Click("Link my Telegram")
	p.redeem(kim)

	kim.Say("/run Turn on Wi-Fi")
	kim.Await("I am in Settings.")
	close(progressed)
	asked := kim.Await("Hold the card")
	testkit.Equal(t, asked.Photo, true)
	// The reply comes after the request is recorded as sent. It may itself come twice.
	kim.Say("/sessions")
	kim.Await("Turn on Wi-Fi, waiting")
	p.Kill()
	kim.Press(asked, "Approve")

	open(t, desk)
	testkit.Contains(t, kim.Await("Wi-Fi is on.").Text, "Done")
	kim.AwaitLabel(asked, "✓ Allowed")
	for _, once := range []string{"You are linked", "On it.", "I am in Settings.", "Hold the card", "Wi-Fi is on."} {
		testkit.Equal(t, []any{once, strings.Count(kim.Chat(), once)}, []any{once, 1})
	}
	testkit.Equal(t, []int{int(steps.Load()), len(d.phone.Inputs()), bot.Counts().TooFast}, []int{4, 1, 0})
	testkit.Equal(t, desk.FilesHolding(botserver.Token[11:]), nil)
}
