package window_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
	"sidepocket/backend/testkit/window"
)

// phoneDesk is a desktop with a phone and a scripted model.
type phoneDesk struct {
	*window.Desktop
	server *modelserver.Server
	phone  *testphone.Phone
}

// move is a model's reply to a step's prompt.
type move func(prompt string) modelserver.Reply

func calling(tool string, arguments object) move {
	return func(string) modelserver.Reply { return modelserver.Call(tool, arguments) }
}

func tapping(label string) move {
	return func(prompt string) modelserver.Reply {
		id, _ := testphone.ElementID(prompt, label)
		return modelserver.Call("tap_element", object{"elementId": id})
	}
}

// newPhoneDesk has the model make the moves, and then finish.
func newPhoneDesk(t *testing.T, moves ...move) phoneDesk {
	desk, adb := window.NewDesktop(t), testphone.StartServer(t)
	desk.UseAdb(adb.Env())
	d := phoneDesk{desk, desk.UseModel(modelserver.Anthropic), adb.Plug(t)}
	d.server.Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return modelserver.Say("{}")
		}
		if step := len(d.prompts()) - 1; step < len(moves) {
			return moves[step](request.Last().Text)
		}
		return modelserver.Call("finish", object{"message": "All done."})
	})
	return d
}

// prompts lists the steps' prompts, without the narrators'.
func (d phoneDesk) prompts() (prompts []string) {
	for _, request := range d.server.Requests() {
		if len(request.Tools) > 0 {
			prompts = append(prompts, request.Last().Text)
		}
	}
	return prompts
}

func (d phoneDesk) startTask(t *testing.T, task string) person {
	p := open(t, d.Desktop)
	p.Click("Phone")
	p.say(task)
	return p
}

// stroke puts the pointer down at the first point of the phone's own pixels, and lifts it at the last.
func (d phoneDesk) stroke(t *testing.T, p person, points ...[2]int) {
	p.Hover("css=.touchpad")
	scale := window.Eval[float64](p.Window, "document.querySelector('.touchpad').clientWidth / 720")
	at, args := [2]int{360, 720}, []string{}
	for i, point := range points {
		args = append(args, "mousemove_relative", "--", fmt.Sprint(int(float64(point[0]-at[0])*scale)), fmt.Sprint(int(float64(point[1]-at[1])*scale)))
		if at = point; i == 0 {
			args = append(args, "mousedown", "1")
		}
	}
	pointer := exec.Command("xdotool", append(args, "mouseup", "1")...)
	pointer.Env = append(slices.Clone(d.Env()), "PATH="+os.Getenv("PATH"))
	testkit.Check(t, pointer.Run())
}

func TestAPersonTakesOverInTheMiddleOfATask(t *testing.T) {
	thinking := make(chan struct{})
	d := newPhoneDesk(t, tapping("Notes"), func(prompt string) modelserver.Reply {
		reply := tapping("Clear")(prompt)
		reply.Hold = thinking
		return reply
	}, tapping("Save"))
	p := d.startTask(t, "Save a note")
	testkit.Eventually(t, "the second step", func() bool { return len(d.prompts()) == 2 })
	p.Click("Take over")
	p.awaitIn(".phone-panel .badge", "Paused")
	close(thinking)
	p.WaitText("Paused while you have the phone")

	d.stroke(t, p, [2]int{360, 250})
	testkit.Eventually(t, "the tap", func() bool { return len(d.phone.Inputs()) == 2 })
	p.Type("it's $55")
	p.Press("BackSpace")
	testkit.Eventually(t, "the typed text", func() bool {
		return d.phone.Field("Title") == "it's $5" && slices.Contains(d.phone.Inputs(), "keyevent KEYCODE_DEL")
	})
	testkit.Equal(t, d.FilesHolding("it's $5"), nil)
	p.Press("Escape") // It leaves the screen, and must not stop the task.
	d.stroke(t, p, [2]int{360, 900}, [2]int{360, 800}, [2]int{360, 700})
	testkit.Eventually(t, "the stroke", func() bool {
		return slices.ContainsFunc(d.phone.Inputs(), func(input string) bool { return strings.HasPrefix(input, "swipe 3") })
	})
	p.inspect("take-over")
	testkit.Equal(t, len(d.prompts()), 2)

	p.Click("Resume")
	p.awaitIn("[aria-label=Answer]", "All done.")
	testkit.Equal(t, d.phone.Notes(), []testphone.Note{{Title: "it's $5"}})
	p.Click("css=.phone-steps button")
	p.Wait("document.querySelector('.phone-stage .touch-mark circle')")
	p.inspect("past-step")
	p.Click("Phone panel")
	p.Wait("!document.querySelector('.phone-panel')")
}

func TestTheScreenIsNotCapturedWhileTheWindowIsAway(t *testing.T) {
	d := newPhoneDesk(t, calling("ask_user", object{"question": "Go on?"}))
	p := d.startTask(t, "Ask me")
	p.WaitText("Go on?")
	p.Hover("css=.touchpad")
	p.Close()
	testkit.Eventually(t, "the window to be minimised", p.Minimised)
	p.Wait("document.hidden") // The page's own test shows that this ends the captures.
}

func TestAnOrderWaitsForThePerson(t *testing.T) {
	d := newPhoneDesk(t, tapping("Place order"), tapping("Place order"), tapping("Place order"))
	d.phone.Open(testphone.ShopApp)
	p := d.startTask(t, "Order what is in my cart")
	p.awaitIn(".approval", "“Place order” in Shop? The screen shows “Total: $5.00”")
	p.Wait("document.querySelector('.approval img').naturalWidth > 0")
	p.Hover("Deny")
	p.inspect("confirm")
	p.Click("Deny")
	testkit.Eventually(t, "the second step", func() bool { return len(d.prompts()) == 2 })
	testkit.Equal(t, d.phone.Orders(), 0)
	p.Click("Always allow in this app")
	p.awaitIn("[aria-label=Answer]", "All done.")
	testkit.Equal(t, d.phone.Orders(), 2)
	p.openMenu("Settings")
	p.awaitIn(".menu-dialog .card", "Always allowed")
	p.Hover("Revoke")
	p.inspect("grants")
}

func TestQuestionsAreAnsweredInTheDock(t *testing.T) {
	d := newPhoneDesk(t,
		calling("ask_user", object{"question": "Which **size**? <b>Pick</b> `one`", "options": []string{"Small", "Extra large"}}),
		calling("ask_user", object{"question": "What name goes on it?"}),
		calling("ask_user", object{"question": "Anything else?"}))
	p := d.startTask(t, "Get me a coffee")
	p.awaitIn(".approval", "Which **size**? <b>Pick</b> `one`")
	p.Hover("Extra large")
	p.inspect("question")
	p.Click("Extra large")
	p.awaitIn(".approval", "What name")
	p.Hover("Skip")
	p.Click("Your answer")
	p.enter("Robin")
	p.awaitIn(".approval", "Anything else?")
	p.Click("Skip")
	p.awaitIn("[aria-label=Answer]", "All done.")
	testkit.Contains(t, d.prompts()[3], "Extra large", "Robin", "chose not to answer")
}

func TestASuppliedCodeReachesOnlyThePhone(t *testing.T) {
	d := newPhoneDesk(t, tapping("Code"),
		calling("request_human_auth", object{"capability": "2fa", "instruction": "Enter the code that Bank sent you."}),
		calling("request_human_auth", object{"capability": "biometric", "instruction": "Touch the sensor."}))
	d.PreferDark()
	d.phone.Open(testphone.BankApp)
	p := d.startTask(t, "Sign in to my bank")
	p.awaitIn(".approval [role=timer]", "4:5")
	p.Wait("document.activeElement.type === 'password'")
	p.Resize(900, 600)
	p.Hover("Reject")
	p.inspect("auth-small")
	p.Click("Close the phone panel")
	p.Click("Code or password")
	p.Type(testphone.SignInCode)
	p.Click("Approve")
	p.awaitIn(".approval", "Touch the sensor.")
	testkit.Equal(t, d.phone.Field("Code"), testphone.SignInCode)

	p.Click("Take over")
	p.Hover("css=.touchpad")
	p.inspect("auth-take-over")
	p.Click("Done")
	p.awaitIn("[aria-label=Answer]", "All done.")

	// The Assistant's cards: a lock, a wrong PIN, and the tasks that wait while the person has the phone.
	d.phone.Lock("739154")
	p.Resize(1280, 800)
	p.Click("Assistant")
	p.say("/run Read my balance")
	p.awaitIn(".approval", "The phone is locked")
	p.Click("The phone’s PIN")
	p.Type("111111")
	p.Click("Approve")
	p.awaitIn(".approval", "That PIN was wrong")
	p.Hover("Reject")
	p.inspect("wrong-pin")
	p.Click("Take over")
	p.awaitIn(".phone-panel .badge", "Paused")
	p.Click("Close the phone panel")
	p.Click("Reject")
	p.WaitText("Not done")
	d.phone.Unlock()
	p.Click("Retry")
	p.awaitIn("[aria-label=Task]", "Paused while you have the phone")
	p.say("/run Open Notes")
	p.WaitText("Queued behind a paused task")
	p.Wait("!document.querySelector('[aria-label=Task] [aria-label=Working]')")
	p.inspectIn("light", "paused-and-queued")
	p.Click("Resume")
	p.Wait("!document.querySelector('[aria-label=Task]')")

	testkit.Equal(t, d.FilesHolding(testphone.SignInCode), nil)
	for _, request := range d.server.Requests() {
		testkit.Lacks(t, string(request.Raw), testphone.SignInCode)
	}
}

func TestACodeInTheComposerReachesOnlyThePhone(t *testing.T) {
	const code = "775533"
	d := newPhoneDesk(t, tapping("Title"), calling("request_human_auth", object{"capability": "sms", "instruction": "Enter the code that you were sent."}))
	d.phone.Open(testphone.NotesApp)
	p := d.startTask(t, "Sign in")
	p.Wait("document.activeElement.type === 'password'")
	p.say(code)
	p.WaitText("That answered the request")
	p.awaitIn("[aria-label=Answer]", "All done.")
	p.inspect("code-in-composer")
	testkit.Equal(t, []any{d.phone.Field("Title"), d.FilesHolding(code)}, []any{code, []string(nil)})
	for _, request := range d.server.Requests() {
		testkit.Lacks(t, string(request.Raw), code)
	}
}
