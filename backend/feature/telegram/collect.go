package telegram

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/core/spend"
)

const (
	entriesAtOnce = 200
	// remembered is how long receipts and closed requests are kept. Telegram keeps an update for a day.
	remembered = 30 * 24 * time.Hour
	pruneEvery = 24 * time.Hour
)

// collect fills the outbox from the transcripts and the gate, each time that it is woken.
func (g *gateway) collect(ctx context.Context) {
	var pruned time.Time
	for failures := 0; ctx.Err() == nil; {
		if now := g.Clock.Now().Round(0); now.Sub(pruned) > pruneEvery {
			pruned = now
			g.prune(now)
		}
		if err := g.collectOnce(ctx); err != nil && ctx.Err() == nil {
			g.report(err, failures == 0)
			g.backOff(ctx, err, failures)
			failures++
			continue
		}
		failures = 0
		event.Wait(ctx, g.stirred)
	}
}

// prune drops the receipts and closed requests that are no longer remembered. Should it fail, they go the next time.
func (g *gateway) prune(now time.Time) {
	old := now.Add(-remembered).UnixMilli()
	_ = g.DB.Exec(`DELETE FROM telegram_updates WHERE created_at < ?; DELETE FROM telegram_asks WHERE outcome != '' AND changed_at < ?`, old, old)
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
	chats, err := store.All(ctx, g.DB, store.Column[int64], `SELECT chat FROM telegram_outbox UNION SELECT chat FROM telegram_asks WHERE NOT withdrawn`)
	for _, chat := range chats {
		if g.senders[chat] == nil {
			woken := make(chan struct{}, 1)
			g.senders[chat] = woken
			g.work.Go(func() { g.send(ctx, chat, woken) })
		}
		event.Wake(g.senders[chat])
	}
	return err
}

// front marks the messages that were written here, whose answers come back here.
const front = "telegram"

// collectEntries moves the cursor on, in the transaction that adds the entries' messages.
func (g *gateway) collectEntries(ctx context.Context) (more bool, err error) {
	activities, err := store.All(ctx, g.DB, func(row store.Row) (h activity, err error) {
		var encoded []byte
		if err = row.Scan(&h.ID, &h.Session, &encoded, &h.title, &h.kind, &h.sender, &h.via, &h.fromTelegram); err == nil {
			err = json.Unmarshal(encoded, &h.Message)
		}
		return h, err
	}, `SELECT id, session, message, title, kind, sender, via, front IS ? FROM `+sessiondb.Activity+`
		WHERE id > (SELECT entry FROM telegram_cursor) ORDER BY id LIMIT ?`, front, entriesAtOnce)
	if err != nil || len(activities) == 0 {
		return false, err
	}
	accounts, err := g.accounts(ctx, ``)
	var messages []outgoing
	for _, h := range activities {
		for _, reader := range accounts {
			if reader.hears(h) {
				messages = append(messages, messagesTo(reader.chat, h.Session, g.word(ctx, reader, h))...)
				for _, file := range h.Message.Brought(h.Session) {
					messages = append(messages, outgoing{chat: reader.chat, session: h.Session, File: &file})
				}
			}
		}
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return false, err
	}
	return len(activities) == entriesAtOnce, g.DB.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE telegram_cursor SET entry = ?`, activities[len(activities)-1].ID)
		return errors.Join(err, enqueue(tx, messages))
	})
}

// forward gives a session's notice to the chats that view that session or its parent, and a limit's to the owner.
// A quiet one is in the transcript already.
func (g *gateway) forward(n notice.Notice) {
	limit := n.About(spend.LimitTopic)
	if (n.Session == 0 && !limit) || n.Quiet || n.Count > 1 {
		return
	}
	// Should any of this fail, the notice is still in the owner's list.
	about, _ := g.Sessions.Get(context.Background(), n.Session)
	readers, _ := g.accounts(context.Background(), ``)
	for _, reader := range readers {
		if (about.ID != 0 && reader.views(about)) || (limit && reader.person == agent.Owner) {
			_ = g.DB.Write(func(tx *sql.Tx) error {
				return enqueue(tx, messagesTo(reader.chat, about.ID, plain("⚠️ "+n.Message)))
			})
			event.Wake(g.stirred)
		}
	}
}
