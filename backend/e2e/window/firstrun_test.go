package window_test

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func (p person) enterKey(provider, key string) {
	p.t.Helper()
	p.Click("Sign in to " + provider)
	p.Click("API key")
	p.enter(key)
}

func TestFromFirstRunToAnAnswerAndBackAfterARestart(t *testing.T) {
	desk := window.NewDesktop(t)
	desk.Bus.StartKeychain()
	server := modelserver.Start(t, modelserver.Anthropic)
	desk.Setenv(server.Env()...)
	rest := make(chan struct{})
	server.Script(
		modelserver.Call("bash", object{"command": "echo hello > greeting.txt"}),
		modelserver.Reply{Text: "The greeting is written, and that is all there was to do.", Hold: rest},
	)

	p := open(t, desk)
	p.WaitText("Welcome to Sidepocket")
	p.enterKey("Anthropic", server.Key)
	p.write("Write a greeting")
	p.Press("Return")
	// There is no folder yet, so sending asks for one.
	p.typePath("~/project")
	p.awaitDraft("Write a greeting")
	p.Press("Return")

	p.awaitIn(".approval", "echo hello > greeting.txt")
	awaitFile(t, desk, "greeting.txt", "")
	p.Click("Allow")
	p.WaitText("The greeting is written")
	testkit.Lacks(t, p.Text(), "all there was to do")
	close(rest)
	p.WaitText("all there was to do.")
	awaitFile(t, desk, "greeting.txt", "hello\n")

	p.openMenu("Providers")
	p.WaitText("Models for subagents")
	p.Click("Search models for subagents")
	p.Type("sonnet-4-6")
	p.Click(server.Model)
	testkit.Eventually(t, "the setting", func() bool {
		return desk.Must("config", "get", "subagentModels") != "[]\n"
	})
	p.Quit()

	p = open(t, desk)
	p.Click("Write a greeting")
	p.WaitText("all there was to do.")
	server.Script(modelserver.Say("Still signed in."))
	p.say("Are you there?")
	p.WaitText("Still signed in.")
	p.openMenu("Providers")
	p.awaitIn("[aria-label=Anthropic]", "Signed in")
	p.Wait("document.querySelector('.checklist :checked')?.ariaLabel === '" + server.Model + "'")
	testkit.Equal(t, p.count(".checklist :checked"), 1)
	testkit.Equal(t, desk.FilesHolding(server.Key), nil)

	p.Click("Sign out")
	p.Click("Sign out now")
	p.awaitIn(".checklist", "You are not signed in to Anthropic")
}

func TestFirstRunPullsAnOllamaModel(t *testing.T) {
	desk := window.NewDesktop(t)
	server := desk.UseModel(modelserver.Ollama)
	server.Install()
	server.Script(modelserver.Say("Hello from this computer."))

	p := open(t, desk)
	p.Click("Model to download")
	p.inspect("first-run-ollama")
	p.enter("missing-model")
	p.awaitIn("[role=alert]", "missing-model")

	p.Click("css=.pull button[aria-label^=Download]")
	p.start("Say hello")
	p.WaitText("Hello from this computer.")
}
