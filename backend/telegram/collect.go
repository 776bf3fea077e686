package telegram

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"sidepocket/backend/agent"
	"sidepocket/backend/message"
	"sidepocket/backend/notice"
	"sidepocket/backend/people"
	"sidepocket/backend/safetext"
	"sidepocket/backend/session"
	"sidepocket/backend/spend"
	"sidepocket/backend/store"
)

const (
	entriesAtOnce = 200
	// maxAnswer is the bytes of one entry that are sent, about eight messages.
	maxAnswer = 30_000
	// remembered is how long receipts and closed requests are kept. Telegram keeps an update for a day.
	remembered = 30 * 24 * time.Hour
)

// collect fills the outbox from the transcripts and the gate, each time that it is woken.
func (g *gateway) collect(ctx context.Context) {
	old := g.Clock.Now().Add(-remembered).UnixMilli()
	// What this leaves goes the next time.
	_ = g.DB.Exec(`DELETE FROM telegram_updates WHERE created_at < ?; DELETE FROM telegram_asks WHERE outcome != '' AND changed_at < ?`, old, old)
	for failures := 0; ctx.Err() == nil; {
		if err := g.collectOnce(ctx); err != nil && ctx.Err() == nil {
			g.report(err, failures == 0)
			g.backOff(ctx, err, failures)
			failures++
			continue
		}
		failures = 0
		select {
		case <-g.stirred:
		case <-ctx.Done():
		}
	}
}

func (g *gateway) collectOnce(ctx context.Context) error {
	if err := g.forgetRemoved(ctx); err != nil {
		return err
	}
	// The approvals are read first and sent last, so that what led up to one comes before it.
	waiting, err := g.waiting(ctx)
	for more := true; more && err == nil; {
		more, err = g.collectEntries(ctx)
	}
	if err == nil {
		err = g.reconcile(ctx, waiting)
	}
	if err != nil {
		return err
	}
	chats, err := store.All(ctx, g.DB, scanOne[int64], `SELECT chat FROM telegram_outbox UNION SELECT chat FROM telegram_asks WHERE NOT withdrawn`)
	for _, chat := range chats {
		if g.senders[chat] == nil {
			woken := make(chan struct{}, 1)
			g.senders[chat] = woken
			g.work.Go(func() { g.send(ctx, chat, woken) })
		}
		wake(g.senders[chat])
	}
	return err
}

// happening is an entry, with what decides who hears of it.
type happening struct {
	session.Entry
	title, kind string
	// sender and via are those of the latest message up to it. fromTelegram is true when that one was written there.
	sender, via  string
	fromTelegram bool
}

// front marks the messages that were written here, whose answers come back here.
const front = "telegram"

// collectEntries moves the cursor on, in the transaction that adds the entries' letters.
func (g *gateway) collectEntries(ctx context.Context) (more bool, err error) {
	happenings, err := store.All(ctx, g.DB, func(row store.Row) (h happening, err error) {
		var encoded []byte
		if err = row.Scan(&h.ID, &h.Session, &encoded, &h.title, &h.kind, &h.sender, &h.via, &h.fromTelegram); err == nil {
			err = json.Unmarshal(encoded, &h.Message)
		}
		return h, err
	}, `SELECT e.id, e.session, e.message, title, kind, ifnull(cause.message ->> 'sender', ''), ifnull(cause.message ->> 'via', ''),
			cause.message ->> 'front' IS ?
		FROM entries e JOIN sessions ON sessions.id = e.session LEFT JOIN entries cause ON cause.id = (SELECT id FROM entries
			WHERE session = e.session AND id <= e.id AND message ->> 'sender' != '' AND message ->> 'via' IS NOT ? ORDER BY id DESC LIMIT 1)
		WHERE e.id > (SELECT entry FROM telegram_cursor) AND e.message ->> 'role' != 'tool' ORDER BY e.id LIMIT ?`, front, message.ViaReport, entriesAtOnce)
	if err != nil || len(happenings) == 0 {
		return false, err
	}
	accounts, err := g.accounts(ctx, ``)
	var letters []letter
	for _, h := range happenings {
		for _, reader := range accounts {
			if reader.hears(h) {
				letters = append(letters, lettersTo(reader.chat, h.Session, g.word(ctx, reader, h))...)
			}
		}
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return false, err
	}
	return len(happenings) == entriesAtOnce, g.DB.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE telegram_cursor SET entry = ?`, happenings[len(happenings)-1].ID)
		return errors.Join(err, enqueue(tx, letters))
	})
}

// hears reports whether an entry is for this chat. Whether its person sees the session is checked when it is sent.
func (a account) hears(h happening) bool {
	m, asked := h.Message, h.fromTelegram && h.sender == a.person
	switch {
	case m.Role == message.User:
		return m.Report == nil && !asked && (h.Session == a.used || (h.Session == a.home && a.role != people.Owner && m.Via == ""))
	case m.Report != nil && m.Report.Session == h.Session:
		return h.Session == a.used && m.Report.Stage == message.Progress // Its outcome is told by the entries beside this one.
	case m.Report != nil && m.Report.Session == a.used:
		return false
	case h.Session == a.used || asked:
		return true
	case h.Session != a.home:
		return false
	}
	// What the owner does in the window stays there, but for its outcomes and for what nobody typed.
	return a.role != people.Owner || h.via != "" || (m.Report != nil && m.Report.Stage != message.Progress)
}

// word gives an entry as a chat reads it, or nothing. Whether work failed is said by us, whatever a model wrote.
func (g *gateway) word(ctx context.Context, reader account, h happening) text {
	m := h.Message
	var meta struct{ Silent bool }
	_ = json.Unmarshal(m.Meta, &meta) // Many messages have none.
	words, heading, reason := m.Text(), "", ""
	switch {
	case meta.Silent || m.Role == message.Summary || (m.Role == message.Note && m.Sender != ""):
		return nil
	case m.Origin() != "":
		heading = m.Origin()
	case m.Role == message.User:
		sender, _ := g.People.Get(ctx, m.Sender) // A removed person has no name.
		heading = cmp.Or(sender.Name, "Someone") + " wrote"
	case m.Report != nil:
		stages := map[message.Stage]string{message.Progress: "⏳ ", message.Succeeded: "✅ Done: ", message.Failed: "❌ Failed: ", message.Stopped: "⏹ Stopped: "}
		heading, reason = stages[m.Report.Stage]+safetext.Line(m.Report.Title, 60), m.Report.Reason
		if m.Report.Stage == message.Stopped {
			words = ""
		}
	case m.Fault != "":
		heading = "❌ Failed"
	case h.kind == agent.TaskKind && m.Role == message.Assistant:
		if words = finishOf(m); words == "" {
			return nil
		}
	case words == "":
		return nil
	}
	var place text
	if h.Session != cmp.Or(reader.used, reader.home) && m.Report == nil {
		place = bold(placeOf(h.Session, h.title))
	}
	return lines(place, bold(heading), plain(safetext.Middle(reason, maxAnswer)), markdown(safetext.Middle(words, maxAnswer)))
}

func placeOf(id int64, title string) string {
	return fmt.Sprintf("%s (session %d)", notice.Title(title), id)
}

// finishOf is what a task says as it ends well. A failure has a note of its own.
func finishOf(m message.Message) string {
	for _, call := range m.Calls() {
		args := struct {
			Message string
			Success bool
		}{Success: true}
		if call.Name == "finish" && call.Rejected == "" && json.Unmarshal([]byte(call.Arguments), &args) == nil && args.Success {
			return args.Message
		}
	}
	return ""
}

// forward gives a session's notice to the chats that view that session or its parent. A quiet one is in the transcript already.
func (g *gateway) forward(n notice.Notice) {
	if n.Session == 0 || n.Quiet || n.Count > 1 {
		return
	}
	// Should any of this fail, the notice is still in the owner's list.
	about, _ := g.Sessions.Get(context.Background(), n.Session)
	readers, _ := g.accounts(context.Background(), ``)
	for _, reader := range readers {
		if about.ID != 0 && (reader.views(about) || (n.Topic == spend.LimitTopic && reader.person == session.Owner)) {
			_ = g.DB.Write(func(tx *sql.Tx) error {
				return enqueue(tx, lettersTo(reader.chat, about.ID, plain("⚠️ "+n.Message)))
			})
			wake(g.stirred)
		}
	}
}

func (a account) views(s session.Session) bool {
	return s.ID == a.used || s.ID == a.home || (s.Parent != 0 && (s.Parent == a.used || s.Parent == a.home))
}
