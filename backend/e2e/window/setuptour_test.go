package window_test

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/botserver"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

func TestSettingUpByKeyboardAlone(t *testing.T) {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	desk.UseModel(modelserver.Anthropic)
	adb.Stop() // The downloaded adb starts another on its port.
	address, _ := serveTools(t)
	desk.Setenv(append(adb.Env(), "SIDEPOCKET_PLATFORM_TOOLS_URL="+address)...)
	startTelegram(t, desk)
	p := newTypist(t, desk)

	p.tourThinking()
	p.tourWizard(adb)
	p.tourInvitation()
}

func (p *typist) tourThinking() {
	p.use("Thinking:")
	p.Wait("document.activeElement.matches('[role=menuitemradio][aria-checked=true]')")
	p.stop("pick-Thinking", "More thinking")
	p.use("Low")
	p.awaitFocus("Message")
	p.Wait("keyboard.find('Thinking: Low')")
}

func (p *typist) tourWizard(adb *testphone.Server) {
	p.use("Phone", "No phone is ready")
	p.awaitFocus("All devices")
	p.use("Accept and download")
	p.stop("wizard-tools", "status 503")
	p.use("Accept and download")
	p.WaitText("Waiting for a phone")
	p.seeFocus("after the download")
	p.use("Xiaomi")
	p.stop("wizard-debugging", "Security settings")
	phone := adb.PlugUnauthorized(p.t)
	p.stop("wizard-allow", "Always allow from this computer")
	phone.Unplug(p.t)
	phone.Replug(p.t)
	p.Wait("document.querySelector('.wizard img')?.naturalWidth > 0")
	p.stop("wizard-done", "is connected")
	p.use("Done")
	p.awaitIn(".menu-dialog .callout", "Optional: to type")
	p.seeFocus("after the wizard")
}

func (p *typist) tourInvitation() {
	p.use("People")
	p.fill("Bot token", botserver.Token)
	p.submit()
	p.WaitText("@" + botserver.Username)
	p.seeFocus("after connecting the bot")
	p.use("Invite")
	p.awaitFocus("Invite a guest")
	p.stop("invite-roles", "Invite a viewer")
	p.use("Invite a guest")
	p.stop("invite", "Works once")
	p.use("Done")
	p.awaitFocus("Invite")
}

func TestTheAssistantAndATasksQuestionsByKeyboardAlone(t *testing.T) {
	// Each card comes only when the one before has given the focus back.
	next := make(chan struct{}, 3)
	later := func(m move) move {
		return func(prompt string) modelserver.Reply {
			select {
			case <-next:
			case <-t.Context().Done():
			}
			return m(prompt)
		}
	}
	d := newPhoneDesk(t, tapping("Code"),
		later(calling("ask_user", object{"question": "Which account shall I sign in to?", "options": []string{"Personal", "Business"}})),
		later(calling("request_human_auth", object{"capability": "2fa", "instruction": "Enter the code that Bank sent you."})),
		later(calling("request_human_auth", object{"capability": "biometric", "instruction": "Touch the sensor."})))
	d.phone.Open(testphone.BankApp)
	p := newTypist(t, d.Desktop)
	ask := func() {
		p.awaitFocus("Message")
		next <- struct{}{}
	}

	p.tourOnboarding()
	p.Press("ctrl+n")
	p.WaitText("What shall we work on?")
	p.use("Phone")
	p.WaitText("on your phone?")
	p.fill("Message", "Sign in to my bank")
	p.submit()
	testkit.Eventually(t, "the second step", func() bool { return len(d.prompts()) == 2 })
	p.Wait("document.querySelector('.transcript')")

	ask()
	p.reach("Business")
	p.stop("question", "Which account")
	p.use("Business")
	ask()
	p.awaitFocus("Code or password")
	p.Wait("keyboard.find('Reject')")
	p.stop("auth-code", "a verification code")
	p.fill("Code or password", testphone.SignInCode)
	p.submit()
	ask()
	p.awaitIn(".approval", "Touch the sensor.")
	p.use("Take over")
	p.Wait("document.querySelector('.touchpad') && keyboard.find('Done')")
	p.stop("auth-take-over", "then press Done")
	p.crossFrom("Close the phone panel", "Done")
	p.use("Done")
	p.awaitIn("[aria-label=Answer]", "All done.")
	p.awaitFocus("Message")
	testkit.Contains(t, d.prompts()[2], "Business")
	testkit.Equal(t, d.phone.Field("Code"), testphone.SignInCode)
}

func (p *typist) tourOnboarding() {
	p.use("Assistant")
	p.WaitText("what should I call you")
	p.awaitIdle()
	p.stop("chat-hello", "Skip the introductions")
	for _, turn := range [][2]string{{"Sam", "like to call me"}, {"Juno", "Friendly"}} {
		p.fill("Message", turn[0])
		p.submit()
		p.awaitDraft("")
		p.WaitText(turn[1])
		p.awaitIdle()
	}
	p.stop("chat-onboarding", "Skip the introductions")
	p.use("Skip the introductions")
	p.WaitGone("Skip the introductions")
	p.awaitFocus("Message")
}
