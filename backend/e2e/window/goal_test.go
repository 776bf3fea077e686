package window_test

import (
	"testing"

	"sidepocket/backend/testkit/modelserver"
)

func TestAGoalIsShownAboveTheComposer(t *testing.T) {
	p, _, server := openWithModel(t)
	release := make(chan struct{})
	mend := modelserver.Call("write", object{"path": "ready.txt", "content": "yes"})
	mend.Text, mend.Hold = "The file is missing, so I will write it.", release
	server.Script(modelserver.Say("That should be all."), mend, modelserver.Say("The file is there now."))
	p.start("/until cat ready.txt && touch checked")
	p.WaitText("Run this command?")
	p.Click("Allow")
	p.awaitIn("[aria-label=Goal]", "1 of 5 checks failed")
	p.inspect("goal")
	close(release)
	p.awaitIn("[aria-label=Goal]", "Met")
	p.Click("Dismiss the goal")
	p.Wait("!document.querySelector('[aria-label=Goal]')")
}
