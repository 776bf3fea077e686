package window_test

import (
	"testing"
	"time"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/githubserver"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestWatchesAreSetUpShownAndStopped(t *testing.T) {
	desk, github := window.NewDesktop(t), githubserver.Start(t, time.Now)
	desk.Bus.StartKeychain()
	pull := github.Repo("acme/app").Pull(githubserver.Login, "Retry failed uploads", "acme:retry")
	pull.Check("test", "failure", "--- FAIL: TestUpload <b>twice\n##[error]Process completed with exit code 1.\n")
	desk.UseModel(modelserver.Anthropic).Script(modelserver.Say("Ready."), modelserver.Say("I will look at TestUpload."))
	desk.Must("config", "set", "github.baseUrl", github.URL)
	desk.Must("run", "Fix the uploads")
	p := open(t, desk)
	p.Resize(900, 600)
	p.openMenu("Watches")
	p.WaitText("No repository is watched")
	p.inspect("watches-empty")

	p.Click("Change server")
	p.Wait("document.activeElement.ariaLabel === 'Base URL'")
	p.enter("ftp://127.0.0.1")
	p.WaitText("must use https")
	p.Click("Add a token")
	p.Wait("document.activeElement.type === 'password'")
	p.enter(githubserver.Token)
	p.WaitText("The token of kim is in the keychain")

	p.Click("Watch a repository")
	p.Wait("document.activeElement.ariaLabel === 'Repository'")
	p.Type("acme/app")
	p.Wait("document.activeElement.value === 'acme/app'")
	p.Click("Releases")
	p.Click("Standing instructions")
	p.Type("Tell me if it is urgent")
	p.Wait("document.activeElement.value.endsWith('urgent')")
	p.inspect("watches-form")
	p.Click("Start watching")
	p.awaitIn(".watch-row", "Issues, Releases · 0 messages · Checked")
	p.Click("Also from people without write access")
	p.WaitText("try to mislead the agent")

	p.Click("Watch a pull request")
	p.Wait("document.activeElement.ariaLabel === 'Pull request'")
	p.enter("acme/app#1")
	p.awaitIn(".watch-row", "1 of 10 messages")
	p.inspect("watches-list")
	p.Click("Remove acme/app")
	p.Click("Remove watch")
	p.WaitText("No repository is watched")

	p.closeDialog()
	p.Click("Fix the uploads")
	p.WaitText("I will look at TestUpload.")
	p.awaitIn(".news pre", "--- FAIL: TestUpload <b>twice")
	p.awaitIn(".watch-bar", "Watching acme/app#1")
	p.inspect("watches-session")
	p.inspectIn("dark", "watches-session")
	p.Click("Stop watching")
	p.Wait("!document.querySelector('.watch-bar')")
	testkit.Equal(t, desk.FilesHolding(githubserver.Token), nil)
}
