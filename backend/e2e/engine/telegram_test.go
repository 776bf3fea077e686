package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/botserver"
	"sidepocket/backend/testkit/modelserver"
)

func TestTheBot(t *testing.T) {
	withBot(t, map[string]func(*testing.T, *botApp){
		"strangers": botStrangers, "guessing": botGuessing, "a chat": botChat, "each update once": botEachUpdateOnce, "the window": botAndTheWindow,
		"slow and blocked chats": botSlowChats, "trouble": botTrouble, "following": botFollowing, "a failed check": botFailedCheck,
		"old receipts": botOldReceipts, "a schedule's message": botScheduledMessage,
	})
}

func botStrangers(t *testing.T, a *botApp) {
	eve := a.bot.User("Eve")
	expired := testkit.Must(a.Telegram.Invite(people.Owner))(t).Invitation.Code
	testkit.Check(t, a.clock.Sleep(t.Context(), people.Validity))
	code := testkit.Must(a.Telegram.Invite(people.Guest))(t).Invitation.Code
	for _, text := range []string{"/start", "hello", "/run Open the bank", "/sessions", expired} {
		eve.Say(text)
	}
	group, private := args{"id": -100, "type": "supergroup"}, args{"id": a.kim.ID, "type": "private"}
	a.bot.Push(args{"message": args{"message_id": 1, "date": 1, "from": eve.From(), "chat": group, "text": code}})
	a.bot.Push(args{"message": args{"message_id": 2, "date": 1, "from": a.kim.From(), "chat": group, "text": "hello"}})
	a.bot.Push(args{"edited_message": args{"message_id": 1, "date": 1, "from": a.kim.From(), "chat": private, "text": "hello"}})
	a.bot.Push(args{"channel_post": args{"message_id": 1, "date": 1, "chat": args{"id": -200, "type": "channel"}, "text": "hello"}})
	a.bot.Push(args{"message": "of a shape that nobody knows"})
	a.drain(a.kim)
	testkit.Equal(t, []int{len(eve.Inbox()), len(a.server.Requests()), len(testkit.Must(a.Sessions.List(t.Context()))(t))}, []int{0, 0, 0})

	sam := a.bot.User("Sam")
	sam.Say(" " + strings.ToLower(code))
	sam.Await("an Assistant of your own")
	eve.Say(code)
	a.drain(a.kim)
	testkit.Equal(t, []int{len(eve.Inbox()), len(testkit.Must(a.People.List(t.Context()))(t))}, []int{0, 1})
	testkit.Equal(t, a.leaks(strings.ReplaceAll(code, "-", "")), nil)
}

func botOldReceipts(t *testing.T, a *botApp) {
	a.drain(a.kim)
	then := a.clock.Now().UnixMilli()
	testkit.Check(t, a.clock.Sleep(t.Context(), 31*24*time.Hour))
	a.drain(a.kim)
	testkit.Eventually(t, "the old receipts to go", func() (gone bool) {
		return a.DB.QueryRowContext(t.Context(), `SELECT min(created_at) > ? FROM telegram_updates`, then).Scan(&gone) == nil && gone
	})
}

func botScheduledMessage(_ *testing.T, a *botApp) {
	id := a.project("Fix the parser")
	a.kim.Say(fmt.Sprintf("/use_%d", id))
	a.kim.Await("You follow")
	a.script(worker, says("Checked."))
	scheduled := post("Check the build")
	scheduled.Via = message.ViaSchedule
	a.send(id, scheduled)
	a.kim.Await("From a schedule\nCheck the build")
}

func botGuessing(t *testing.T, a *botApp) {
	code := testkit.Must(a.Telegram.Invite(people.Guest))(t).Invitation.Code
	guess := func() *botserver.User {
		user := a.bot.User("Eve")
		for range 5 {
			user.Say("AAAA-AAAA-AAAA")
		}
		return user
	}
	guess().Say(code)
	a.drain(a.kim)
	testkit.Equal(t, len(a.People.Invited()), 1)
	for range 19 {
		guess()
	}
	a.drain(a.kim)
	testkit.Equal(t, []int{len(a.People.Invited()), len(testkit.Must(a.People.List(t.Context()))(t))}, []int{0, 0})
	a.join("Sam", people.Guest)
}

func botChat(t *testing.T, a *botApp) {
	long := strings.Repeat("😀<b>&", 1500) + " The end."
	a.script(chatter, says(long), says("A phone."))
	a.kim.Throttle(30 * time.Second)
	a.kim.Say("Tell me something long")
	a.kim.Await("The end.")
	var got string
	for _, m := range a.kim.Inbox()[1:] {
		got += m.Text
	}
	testkit.Equal(t, []any{got, a.bot.Counts().TooFast}, []any{long, 1})

	a.kim.Send(args{"caption": "What is this?", "photo": []args{a.bot.Upload("", testkit.Must(a.Phones.Screenshot(t.Context(), ""))(t))}})
	a.kim.Await("A phone.")
	testkit.Contains(t, string(a.lastRequest().Raw), "What is this?", "image/jpeg")
	a.kim.Send(args{"document": a.bot.Upload("a.zip", []byte("PK"))})
	a.kim.Await("Only text and pictures")
	a.kim.Say("/screen")
	testkit.Equal(t, a.kim.Await("screen").Photo, true)

	a.script(stepper, does("finish", args{"message": "All went well!", "success": false}))
	a.kim.Say("/run Book a table")
	testkit.Contains(t, a.kim.Await("All went well!").Text, "Failed: Book a table")
}

func botEachUpdateOnce(t *testing.T, a *botApp) {
	a.script(chatter, says("First."), says("Second."))
	updates := []args{a.kim.Say("One"), a.kim.Say("/schedule tomorrow 9:00 Stretch")}
	a.wait(a.chat())
	testkit.Eventually(t, "both replies", func() bool { return len(a.kim.Inbox()) == 3 })
	a.drain(a.kim)
	a.reopen(func() { a.bot.Unconfirm(updates...) })
	a.drain(a.kim)

	// As if the app had died after acting on each and before its receipt.
	a.Telegram.Close()
	testkit.Check(t, a.DB.Exec(`UPDATE telegram_updates SET done = 0`))
	a.reopen(func() { a.bot.Unconfirm(updates...) })
	a.kim.Await("has not run it again")
	a.drain(a.kim)

	polls := a.bot.Counts().Polls
	a.reopen(a.bot.Renumber)
	testkit.Eventually(t, "a poll", func() bool { return a.bot.Counts().Polls > polls })
	a.kim.Say("Two")
	a.kim.Await("Second.")
	chat := a.kim.Chat()
	testkit.Equal(t, []int{strings.Count(chat, "First."), strings.Count(chat, "Added schedule"), len(testkit.Must(a.Schedules.List(t.Context(), 0))(t))}, []int{1, 1, 1})
}

func botAndTheWindow(t *testing.T, a *botApp) {
	a.script(chatter, says("From Telegram."), says("In the window."))
	a.kim.Say("Hello")
	a.kim.Await("From Telegram.")
	a.Telegram.Close()
	a.write("Something private")
	a.script(stepper, finishes("Wi-Fi is on."))
	a.write("/run Turn on Wi-Fi")
	a.reopen(func() {})
	testkit.Contains(t, a.kim.Await("Wi-Fi is on.").Text, "Done")
	testkit.Lacks(t, a.kim.Chat(), "Something private", "In the window.", "On it.")
}

func botSlowChats(t *testing.T, a *botApp) {
	slow, _ := a.join("Sam", people.Guest)
	gone, _ := a.join("Ada", people.Guest)
	a.answerAlways(chatter, says("Hello."))
	release := slow.Stall()
	gone.Block(true)
	for _, user := range []*botserver.User{slow, gone, gone, a.kim} {
		user.Say("Hi")
	}
	a.kim.Await("Hello.")
	testkit.Eventually(t, "the notice", func() bool { return a.noticesWith("unblock the bot") == 1 })
	release()
	slow.Await("Hello.")
}

func botTrouble(t *testing.T, a *botApp) {
	problem := func() string { return testkit.Must(a.Telegram.Status(t.Context()))(t).Problem }
	testkit.Fault(t, a.Telegram.Connect(t.Context(), "my bot"), fault.Invalid, "BotFather")
	testkit.Fault(t, a.Telegram.Connect(t.Context(), botserver.Token+"x"), fault.SignIn, "does not accept")
	for status, words := range map[int]string{http.StatusConflict: "Another program", http.StatusBadGateway: "cannot be reached"} {
		polls, began := a.bot.Counts().Polls, a.clock.Now()
		a.bot.RefusePolls(status)
		testkit.Eventually(t, "more tries", func() bool { return a.bot.Counts().Polls > polls+4 })
		testkit.Contains(t, problem(), words)
		testkit.Equal(t, a.clock.Now().Sub(began) >= 15*time.Second, true)
		testkit.Equal(t, a.noticesWith(words), map[int]int{http.StatusConflict: 1}[status])
		a.bot.RefusePolls(0)
		a.drain(a.kim)
	}
	a.bot.RefusePolls(http.StatusUnauthorized)
	testkit.Eventually(t, "the notice", func() bool { return a.noticesWith("BotFather") == 1 })
	testkit.Equal(t, a.noticesWith("Another program"), 0)
	a.bot.RefusePolls(0)
	testkit.Check(t, a.Telegram.Connect(t.Context(), botserver.Token))
	a.drain(a.kim)
	testkit.Equal(t, problem(), "")

	testkit.Check(t, a.Telegram.Disconnect(t.Context()))
	testkit.Equal(t, testkit.Must(a.keys.Get(t.Context(), "telegram-bot"))(t), "")
	a.Telegram.Keychain = nil // Touching it would panic.
	a.Telegram.Start()
}

func botFollowing(t *testing.T, a *botApp) {
	id, other := a.project("Fix the parser"), a.project("Something else")
	a.kim.Say("/sessions")
	a.kim.Await(fmt.Sprintf("/use_%d Fix the parser, idle", id))
	a.kim.Say(fmt.Sprintf("/use_%d", id))
	a.kim.Await("Ready.")
	a.Notices.Post(notice.Notice{Level: notice.Warning, Session: other, Message: "About the other"})
	a.Notices.Post(notice.Notice{Level: notice.Warning, Session: id, Message: "About this one"})
	a.kim.Await("About this one")

	late := make(chan struct{})
	a.script(worker, func(string) modelserver.Reply { return modelserver.Reply{Text: "Parsed.", Hold: late} })
	a.kim.Say("Go on")
	a.kim.Say("/use")
	a.kim.Await("back with your Assistant")
	close(late)
	testkit.Contains(t, a.kim.Await("Parsed.").Text, "Fix the parser")
	testkit.Lacks(t, a.kim.Chat(), "About the other")
}
