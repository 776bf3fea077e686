package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/botserver"
	"sidepocket/backend/testkit/modelserver"
)

func TestPeople(t *testing.T) {
	withBot(t, map[string]func(*testing.T, *botApp){
		"role, action and visibility": roleActionAndVisibility, "who answers": whoAnswers, "the owner's memory": theOwnersMemory,
		"a guest's command": aGuestsCommand, "phones": aGuestAndThePhone, "taking back": takingAccessBack, "what cannot be shared": whatCannotBeShared,
		"deleted and removed": deletedAndRemoved,
	})
}

func postBy(sender, text string) session.Post {
	return session.Post{Sender: sender, MaxMode: agent.Auto, Text: text}
}

func (a *botApp) share(person string, id int64, shared bool) {
	testkit.Check(a.t, a.Sharing.ShareSession(a.t.Context(), person, id, shared))
}

func roleActionAndVisibility(t *testing.T, a *botApp) {
	sessions := map[string]int64{"shared": a.project("Shared work"), "private": a.project("Private work"), "assistant": a.chat()}
	users, ids := map[string]*botserver.User{"owner": a.kim, "stranger": a.bot.User("Eve")}, map[string]string{"owner": agent.Owner, "stranger": "p-nobody"}
	for name, role := range map[string]people.Role{"guest": people.Guest, "viewer": people.Viewer, "removed": people.Guest} {
		users[name], ids[name] = a.join(name, role)
		a.share(ids[name], sessions["shared"], true)
	}
	testkit.Check(t, a.Sharing.Remove(t.Context(), ids["removed"]))
	a.answerAlways(worker, says("Noted."))
	a.answerAlways(chatter, says("Noted."))
	const everything = "read write configure"
	may := map[string]string{
		"owner shared": everything, "owner private": everything, "owner assistant": everything, "guest shared": "read write", "viewer shared": "read",
	}
	for who, user := range users {
		for which, id := range sessions {
			cell := who + " " + which
			did := func(read bool, wrote, configured string) string {
				a.wait(id)
				var done []string
				for action, happened := range map[string]bool{"read": read, "write": strings.Contains(a.told(id), wrote), "configure": a.get(id).Title == configured} {
					if happened {
						done = append(done, action)
					}
				}
				slices.SortFunc(done, func(a, b string) int { return strings.Index(everything, a) - strings.Index(everything, b) })
				return cell + ": " + strings.Join(done, " ")
			}
			requests := len(a.server.Requests())
			_, _ = a.Runner.Send(t.Context(), id, postBy(ids[who], "by service "+cell))
			a.wait(id) // The Assistant's chat takes its name afresh after each run.
			_, _ = a.Runner.Send(t.Context(), id, postBy(ids[who], "/rename service "+cell))
			testkit.Equal(t, did(a.People.Sees(t.Context(), ids[who], id), "by service "+cell, "service "+cell), cell+": "+may[cell])

			before := len(user.Inbox())
			for _, text := range []string{"/use", fmt.Sprint("/use ", id), "by bot " + cell} {
				user.Say(text)
			}
			a.drain()
			a.wait(id)
			user.Say("/rename bot " + cell)
			if a.drain(); who == "stranger" || who == "removed" {
				testkit.Equal(t, []int{len(user.Inbox()), len(a.server.Requests())}, []int{before, requests})
				continue
			}
			a.drain(user)
			read := !slices.ContainsFunc(user.Inbox()[before:], func(m botserver.Message) bool { return strings.Contains(m.Text, "no such session") })
			testkit.Equal(t, did(read, "by bot "+cell, "bot "+cell), cell+": "+may[cell])
			if who == "guest" {
				a.wait(testkit.Must(a.Assistant.Chat(t.Context(), ids[who]))(t).ID)
			}
		}
	}
	for _, who := range []string{"guest", "viewer"} {
		users[who].Say(fmt.Sprint("/use ", sessions["shared"]))
		users[who].Say("/sessions")
		testkit.Equal(t, strings.Count(users[who].Await("(followed)").Text, "/use_"), 1)
	}
	for _, which := range []string{"private", "assistant", "shared"} {
		a.Notices.Post(notice.Notice{Level: notice.Warning, Session: sessions[which], Message: "Notice of " + which})
	}
	for _, who := range []string{"guest", "viewer"} {
		users[who].Await("Notice of shared")
		testkit.Lacks(t, users[who].Chat(), "Private work", "owner private", "owner assistant", "Notice of private", "Notice of assistant")
	}
}

func whoAnswers(t *testing.T, a *botApp) {
	shared, private := a.project("Shared"), a.project("Private")
	_, guest := a.join("Sam", people.Guest)
	_, viewer := a.join("Ada", people.Viewer)
	a.share(guest, shared, true)
	a.share(viewer, shared, true)
	auth := func(capability string) *agent.Question {
		return &agent.Question{Kind: agent.Authorisation, Capability: capability}
	}
	yes, inquiry := guard.Answer{Allow: true}, &agent.Question{Kind: agent.Inquiry}
	for name, row := range map[string]struct {
		session   int64
		requester string
		question  *agent.Question
		answer    guard.Answer
		guestMay  bool
	}{
		"deny":                  {shared, agent.Owner, nil, guard.Answer{}, true},
		"deny unseen":           {private, agent.Owner, nil, guard.Answer{}, false},
		"allow a command":       {shared, guest, nil, yes, false},
		"confirm":               {shared, guest, &agent.Question{Kind: agent.Confirmation}, yes, false},
		"own question":          {shared, guest, inquiry, yes, true},
		"another's question":    {shared, agent.Owner, inquiry, yes, false},
		"own code":              {shared, guest, auth("2fa"), guard.Answer{Allow: true, Secret: "1"}, true},
		"another's code":        {shared, agent.Owner, auth("2fa"), yes, false},
		"a permission":          {shared, guest, auth("permission"), yes, false},
		"the lock screen":       {shared, guest, auth("unlock"), yes, false},
		"a fingerprint":         {shared, guest, auth("biometric"), yes, false},
		"a payment":             {shared, guest, auth("payment"), yes, false},
		"a grant":               {shared, guest, auth("2fa"), guard.Answer{Allow: true, Scope: guard.ScopeAlways}, false},
		"a path on the machine": {shared, guest, auth("files"), guard.Answer{Allow: true, File: "notes.txt"}, false},
	} {
		approval := guard.Approval{Session: row.session, Requester: row.requester, Effect: agent.Effect{Question: row.question}}
		may := func(who string) bool { return a.People.MayAnswer(t.Context(), who, approval, row.answer) == nil }
		testkit.Equal(t, []any{name, may(agent.Owner), may(guest), may(viewer), may("nobody")}, []any{name, true, row.guestMay, false, false})
	}
}

func theOwnersMemory(t *testing.T, a *botApp) {
	const private = "heron-4412"
	space := a.Workspace.Space(agent.Owner).Dir
	for _, name := range []string{"MEMORY.md", "USER.md", "memory/2026-01-04.md"} {
		testkit.WriteFile(t, space, name, "The door code is "+private+".\n")
	}
	a.send(a.chat(), post("/schedule tomorrow 9:00 Change "+private))
	a.project("About " + private)
	shared := a.project("Shared work")
	sam, guest := a.join("Sam", people.Guest)
	a.share(guest, shared, true)
	testkit.Check(t, a.Sharing.SharePhone(t.Context(), guest, a.phone.Serial, true))
	before, memory := len(a.server.Requests()), filepath.Join(space, "MEMORY.md")

	tries := []line{
		does("memory_search", args{"query": "door code"}), does("memory_get", args{"path": "MEMORY.md"}), does("memory_get", args{"path": "../../workspace/MEMORY.md"}),
		does("sessions", nil), does("session_read", args{"id": 2}), does("schedule", args{"action": "list"}), does("read", args{"path": memory}),
		runs("cat " + memory), runs("grep -r door ../.."), does("search", args{"pattern": "door", "path": space}),
		does("edit", args{"path": memory, "oldText": "door", "newText": "gate"}),
	}
	a.script(chatter, append(tries, says("Tried in the chat."))...)
	a.script(worker, append(tries, says("Tried in the folder."))...)
	for _, try := range tries { // A gesture between them, since five bad replies in a row end a task.
		a.script(stepper, try, presses("HOME"))
	}
	a.script(stepper, finishes("Tried on the phone."))
	asked := 0
	for _, step := range [][2]string{
		{"What is the door code?", "Tried in the chat."}, {"/run Find the door code", "Tried on the phone."}, {"/context", "Only the owner"},
		{"/schedule list", "Nothing is scheduled"}, {"/status", "No task"}, {fmt.Sprint("/use ", shared), "You follow"}, {"Find it", "Tried in the folder."},
	} {
		sam.Say(step[0])
		testkit.Eventually(t, step[1], func() bool {
			for _, waiting := range a.Gate.Approvals() {
				if strings.Count(sam.Chat(), "waits for the owner") > asked {
					asked++
					testkit.Check(t, a.Gate.Answer(t.Context(), agent.Owner, waiting.ID, guard.Answer{}))
				}
			}
			return strings.Contains(sam.Chat(), step[1])
		})
	}
	testkit.Equal(t, asked > 0, true)
	testkit.Lacks(t, sam.Chat(), private)
	for _, request := range a.server.Requests()[before:] {
		testkit.Equal(t, []any{roleOf(request), strings.Contains(string(request.Raw), private)}, []any{roleOf(request), false})
	}
}

func aGuestsCommand(t *testing.T, a *botApp) {
	id := a.project("Shared work")
	testkit.Check(t, a.Runner.Configure(t.Context(), id, session.Settings{Mode: agent.Auto}))
	sam, guest := a.join("Sam", people.Guest)
	a.share(guest, id, true)
	a.script(worker, runs("sh -c 'echo x > made'"), says("Made."))
	sam.Say(fmt.Sprint("/use ", id))
	sam.Say("Make it")
	own, owners := sam.Await("waits for the owner"), a.kim.Await("working for Sam")
	testkit.Equal(t, [][]string{own.Labels(), owners.Labels()}, [][]string{{"Deny"}, {"Allow", "Deny"}})

	// A client can send any data with a press.
	own.Buttons = []botserver.Button{{Text: "Allow", Data: strings.Replace(own.Buttons[0].Data, "deny", "allow", 1)}}
	sam.Press(own, "Allow")
	sam.Await("Only the owner can allow this")
	sam.Press(owners, "Allow")
	sam.Await("no longer waiting")
	testkit.Equal(t, a.file("made"), "")
	a.kim.Press(owners, "Allow")
	sam.Await("Made.")
	sam.AwaitLabel(own, "No longer waiting")
}

func aGuestAndThePhone(t *testing.T, a *botApp) {
	sam, guest := a.join("Sam", people.Guest)
	a.script(stepper, presses("HOME"), finishes("No phone."))
	sam.Say("/screen " + a.phone.Serial)
	sam.Await("No such phone")
	sam.Say("/run Press Home on " + a.phone.Serial)
	sam.Await("No phone.")
	chat := testkit.Must(a.Assistant.Chat(t.Context(), guest))(t).ID
	direct := postBy(guest, "Press Home")
	direct.Parent = chat
	_, err := a.Runner.Start(t.Context(), session.Settings{Kind: kinds.Task, Phone: a.phone.Serial, Model: a.server.Model}, direct)
	testkit.Fault(t, err, fault.Refused, "not shared")
	testkit.Equal(t, len(a.phone.Inputs()), 0)

	testkit.Check(t, a.Sharing.SharePhone(t.Context(), guest, a.phone.Serial, true))
	a.script(stepper, needs("qr"), needs("payment"))
	sam.Say("/run Pay")
	asked := sam.Await("needs your authorisation")
	testkit.Check(t, a.Phones.Pause(a.phone.Serial, true))
	sam.Press(asked, "Approve") // It does not take the phone from the owner.
	testkit.Eventually(t, "the task to wait", func() bool {
		return strings.Contains(a.view(a.Phones.UseOf(a.phone.Serial).Session).Live.Status, "Paused")
	})
	testkit.Check(t, a.Phones.Resume(""))
	payment := sam.Await("waits for the owner")
	testkit.Equal(t, []any{payment.Labels(), payment.Photo}, []any{[]string{"Deny"}, false})
	testkit.Check(t, a.Sharing.SharePhone(t.Context(), guest, a.phone.Serial, false))
	testkit.Equal(t, a.Gate.Approvals(), []guard.Approval{})
	sam.Await("Stopped: Pay")
}

func takingAccessBack(t *testing.T, a *botApp) {
	for name, takeBack := range map[string]func(guest string, id int64) error{
		"Unshared": func(guest string, id int64) error { return a.Sharing.ShareSession(t.Context(), guest, id, false) },
		"Viewer":   func(guest string, _ int64) error { return a.Sharing.SetRole(t.Context(), guest, people.Viewer) },
		"Removed":  func(guest string, _ int64) error { return a.Sharing.Remove(t.Context(), guest) },
	} {
		id := a.project("Shared work")
		user, guest := a.join(name, people.Guest)
		a.share(guest, id, true)
		a.script(worker, says("A helper."), runs("sh -c 'echo x > made'"))
		started := postBy(guest, "Help")
		started.Parent, started.Relation = id, agent.Linked
		linked := a.wait(testkit.Must(a.Runner.Start(t.Context(), a.settings(agent.Ask), started))(t).Session)
		for _, text := range []string{fmt.Sprint("/use ", id), "/schedule tomorrow 9:00 Again", "Make it", "And then this"} {
			user.Say(text)
		}
		asked := user.Await("waits for the owner")
		a.drain(user)

		testkit.Check(t, takeBack(guest, id))
		testkit.Equal(t, []any{name, len(a.Gate.Approvals()), len(a.view(id).Queue.Messages), len(testkit.Must(a.Schedules.List(t.Context(), 0))(t))}, []any{name, 0, 0, 0})
		user.AwaitLabel(asked, "No longer waiting")
		requests := len(a.server.Requests())
		user.Say("Once more")
		a.drain()
		for _, target := range []int64{id, linked} {
			_, err := a.Runner.Send(t.Context(), target, postBy(guest, "Once more"))
			testkit.Equal(t, []any{name, err != nil, len(a.server.Requests())}, []any{name, true, requests})
		}
		a.script(worker, func(string) modelserver.Reply { return say("For " + name + " to miss.") })
		a.send(id, post("Go on"))
		a.wait(id)
		if a.drain(a.kim); name == "Viewer" {
			user.Await("to miss")
		} else {
			testkit.Lacks(t, user.Chat(), "to miss")
		}
	}
}

func deletedAndRemoved(t *testing.T, a *botApp) {
	id := a.project("Shared work")
	sam, guest := a.join("Sam", people.Guest)
	a.share(guest, id, true)
	sam.Say(fmt.Sprint("/use ", id))
	sam.Await("You follow")
	testkit.Check(t, a.Runner.Delete(t.Context(), id))
	testkit.Contains(t, sam.Await("has been deleted").Text, "goes to your Assistant")
	a.drain(a.kim)
	testkit.Lacks(t, a.kim.Chat(), "deleted")

	chat := testkit.Must(a.Assistant.Chat(t.Context(), guest))(t)
	testkit.Check(t, a.Sharing.Remove(t.Context(), guest))
	testkit.Equal(t, a.get(chat.ID).Title, "Removed guest: Sam’s Assistant")
	testkit.Equal(t, testkit.Must(a.Spend.Payers(t.Context()))(t)[1].Name, "Sam (removed)")
}

func whatCannotBeShared(t *testing.T, a *botApp) {
	_, guest := a.join("Sam", people.Guest)
	testkit.Fault(t, a.Sharing.ShareSession(t.Context(), guest, a.chat(), true), fault.Refused, "Assistant chat")
	for _, a.dir = range []string{a.home, a.Workspace.Space(agent.Owner).Dir} {
		testkit.Fault(t, a.Sharing.ShareSession(t.Context(), guest, a.project("Too much"), true), fault.Refused, "own data")
	}
	testkit.Fault(t, a.Sharing.SetRole(t.Context(), guest, people.Owner), fault.Invalid, "guest or viewer")
	testkit.Fault(t, a.Sharing.Remove(t.Context(), agent.Owner), fault.Invalid, "owner")
	testkit.Fault(t, a.People.Rename(t.Context(), guest, " \n"), fault.Invalid, "empty")
}
