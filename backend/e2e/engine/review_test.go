package engine_test

import (
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/review"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

func TestTheOwnerReviewsTurnsAndASessionAndAGuestSeesNoFile(t *testing.T) {
	a, ctx := newApp(t, modelserver.Anthropic), t.Context()
	testkit.WriteFile(t, a.dir, "a.txt", "one\ntwo\n")
	edit := func(from, to string) modelserver.Reply {
		return call("edit", args{"path": "a.txt", "oldText": from, "newText": to})
	}
	id := a.start(agent.Auto, "Go", edit("one", "1"), say("Done."))
	a.wait(id)
	comments := []review.Comment{{ID: "c", Path: "a.txt", Line: 1, Quote: "1", Text: "Spell it"}}
	testkit.Check(t, a.Review.SaveDraft(ctx, agent.Owner, id, review.Draft{Comments: comments, Message: "Half"}))
	a.server.Script(edit("1", "uno"), say("Spelt."))
	for range 2 {
		testkit.Check(t, a.Review.SendComments(ctx, agent.Owner, id, comments))
		a.wait(id)
	}
	testkit.Equal(t, testkit.Must(a.Review.Draft(ctx, agent.Owner, id))(t), review.Draft{Comments: []review.Comment{}, Message: "Half"})
	patch := func(scope string) string {
		query := review.Query{Session: id, Scope: scope, Turn: testkit.Must(a.Changes.List(ctx, id))(t)[0].ID}
		return testkit.Must(a.Review.Compare(ctx, agent.Owner, query))(t).Files[0].Patch
	}
	testkit.Contains(t, patch(review.OfTurn), "-1\n+uno\n")
	testkit.Equal(t, patch(review.OfSession), "@@ -1,2 +1,2 @@\n-one\n+uno\n two\n")

	testkit.WriteFile(t, a.dir, "a.txt", "uno\ntwo\nmine\n")
	a.server.Script(edit("two", "dos"), say("Done."))
	a.send(id, post("More"))
	a.wait(id)
	testkit.Contains(t, patch(review.OfSession), "+uno\n two\n\\ Then, after a change by someone else\n", "+dos\n mine\n")

	a.invite("g", id)
	for person, kind := range map[string]fault.Kind{"g": fault.Refused, "stranger": fault.NotFound} {
		_, err := a.Review.Compare(ctx, person, review.Query{Session: id, Scope: review.OfSession})
		testkit.Fault(t, err, kind)
		_, err = a.Review.Commit(ctx, person, review.Commit{Session: id})
		testkit.Fault(t, err, kind)
		_, err = a.Files.View(ctx, person, id, "a.txt", 0)
		testkit.Fault(t, err, kind)
	}
}
