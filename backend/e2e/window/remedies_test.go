package window_test

import (
	"net/http"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

// The remedy for a missing phone is part of TestAPhoneTaskChangesThePhone.
func TestWhateverIsMissingShowsItsRemedyAndKeepsTheMessage(t *testing.T) {
	const message = "Please keep these words"
	desk := window.NewDesktop(t)
	server := modelserver.Start(t, modelserver.Anthropic)
	desk.Setenv(server.Env()...)

	p := open(t, desk)
	p.awaitIn("[aria-label=Ollama]", "ollama serve")
	p.Screenshot("first-run")
	p.Click("Skip for now")
	p.chooseFolder("~/project")
	p.write(message)
	sendAndRead := func(remedy string) {
		t.Helper()
		p.Click("Send")
		p.awaitIn("[role=alert]", remedy)
		p.awaitDraft(message)
	}

	sendAndRead("No model is chosen. Sign in or start Ollama")
	p.inspect("no-model")

	desk.Must("config", "set", "defaultModel", "ollama/scripted")
	p.WaitText("ollama/scripted")
	sendAndRead("Start it with ollama serve")
	desk.Must("config", "set", "defaultModel", server.Model)

	p.Click("Open Providers")
	p.enterKey("Anthropic", "sk-wrong")
	p.awaitIn(".menu-dialog [role=alert]", "Anthropic refused this key. Check that you copied all of it")
	p.Click("Cancel")
	p.enterKey("Anthropic", server.Key)
	p.awaitIn(".menu-dialog [role=alert]", "no keychain to keep sign-ins in. Install one")
	p.inspect("no-keychain")
	p.Click("Hold the key until I quit")
	p.WaitText("Key held until you quit")
	p.closeDialog()

	p.Click("Phone")
	sendAndRead("adb, the program that talks to Android phones, was not found.")
	p.Click("Open Devices")
	p.awaitIn(".menu-dialog", "ANDROID_HOME")
	p.closeDialog()

	// A key that is refused in the middle of a run leaves the message in the transcript, to be continued.
	server.Script(modelserver.Fail(http.StatusUnauthorized, 0), modelserver.Say("Here at last."))
	p.Click("Folder")
	p.Click("Send")
	p.awaitIn(".transcript [role=alert]", "Open Providers")
	p.inspect("failed-run")
	p.Click("Continue")
	p.WaitText("Here at last.")
	testkit.Equal(t, server.Requests()[1].Last().Text, message)
	testkit.Equal(t, desk.FilesHolding(server.Key), nil)
}
