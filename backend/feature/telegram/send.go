package telegram

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people"
)

const (
	// pace is the time between two messages to one chat.
	pace = time.Second
	// grace is how long quitting waits for a send, so that it is recorded and not repeated.
	grace = 2 * time.Second
)

type keyboard [][]models.InlineKeyboardButton

// outgoing is one message in the outbox.
type outgoing struct {
	id, chat, session int64
	ask               string

	piece
	Buttons keyboard `json:"buttons,omitempty"`
	// Picture makes it a caption: of its ask's screenshot, or of the one kept under this key.
	Picture string `json:"picture,omitempty"`
	// File is sent in place of a text.
	File *message.Brought `json:"file,omitempty"`
	// ReplyTo is the message that it quotes.
	ReplyTo int `json:"replyTo,omitempty"`
}

func messagesTo(chat, session int64, t text) []outgoing {
	return lists.Map(t.split(maxText), func(each piece) outgoing { return outgoing{chat: chat, session: session, piece: each} })
}

func enqueue(tx *sql.Tx, messages []outgoing) error {
	for _, l := range messages {
		encoded, _ := json.Marshal(l) // Plain data.
		if _, err := tx.Exec(`INSERT INTO telegram_outbox (chat, session, ask, message) VALUES (?, ?, ?, ?)`, l.chat, l.session, l.ask, string(encoded)); err != nil {
			return err
		}
	}
	return nil
}

// send drains one chat's outbox in order, for as long as the bot runs.
func (g *gateway) send(ctx context.Context, chat int64, woken chan struct{}) {
	var last fault.Kind
	for failures := 0; ctx.Err() == nil; {
		sent, err := g.withdrawNext(ctx, chat)
		if !sent && err == nil {
			sent, err = g.sendNext(ctx, chat)
		}
		kind := fault.KindOf(err)
		if hopeless(err) && kind != last {
			reader, _, _ := g.accountOf(ctx, chat) // The notice can do without the name.
			g.Notices.Warn(0, "A message for "+notice.Title(reader.name)+" was dropped. "+err.Error())
		}
		switch {
		case kind == fault.SignIn:
			return
		case err != nil && !hopeless(err):
			g.backOff(ctx, err, failures)
			failures++
		case sent:
			failures, last = 0, kind
			_ = g.Clock.Sleep(ctx, pace) // The loop looks at ctx.
		default:
			event.Wait(ctx, woken)
		}
	}
}

// hopeless reports whether Telegram would refuse the same again.
func hopeless(err error) bool {
	return fault.KindOf(err) == fault.Invalid || fault.KindOf(err) == fault.Refused
}

func (g *gateway) sendNext(ctx context.Context, chat int64) (found bool, err error) {
	l, encoded := outgoing{chat: chat}, []byte{}
	err = g.DB.QueryRowContext(ctx, `SELECT id, session, ask, message FROM telegram_outbox WHERE chat = ? ORDER BY id LIMIT 1`, chat).
		Scan(&l.id, &l.session, &l.ask, &encoded)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	if err = cmp.Or(err, json.Unmarshal(encoded, &l)); err != nil {
		return false, err
	}
	picture := g.pictureFor(ctx, l)
	reader, known, err := g.accountOf(ctx, chat)
	if known && err == nil && l.session != 0 {
		err = g.People.MayRead(ctx, reader.person, l.session)
	}
	if err != nil && !people.Denied(err) {
		return false, err
	}
	var message int
	var refusal error
	if known && err == nil {
		if message, refusal = g.post(ctx, l, picture); refusal != nil && !hopeless(refusal) {
			return true, refusal
		}
	}
	if ctx.Err() != nil && message == 0 {
		return true, context.Cause(ctx)
	}
	g.screens.Delete(l.Picture)
	return true, cmp.Or(g.DB.Write(func(tx *sql.Tx) error {
		// Without one of its parts, a request must not get its buttons.
		_, err := tx.Exec(`DELETE FROM telegram_outbox WHERE id = ? OR (? AND ask = ?)`, l.id, message == 0 && l.ask != "", l.ask)
		if err == nil && l.Buttons != nil {
			_, err = tx.Exec(`UPDATE telegram_asks SET message = ? WHERE id = ?`, message, l.ask)
		}
		return err
	}), refusal)
}

func (g *gateway) pictureFor(ctx context.Context, l outgoing) []byte {
	if l.Picture != "" && l.ask != "" {
		if _, approval, _ := g.awaitApproval(ctx, l.chat, l.ask); approval != nil && approval.Effect.Question != nil {
			return approval.Effect.Question.Picture
		}
	}
	kept, _ := g.screens.Load(l.Picture)
	picture, _ := kept.([]byte)
	return picture
}

// post sends a message and returns its message's id.
func (g *gateway) post(closing context.Context, l outgoing, picture []byte) (int, error) {
	if err := context.Cause(closing); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(closing))
	defer cancel()
	defer context.AfterFunc(closing, func() { time.AfterFunc(grace, cancel) })()

	var buttons models.ReplyMarkup
	if l.Buttons != nil {
		buttons = models.InlineKeyboardMarkup{InlineKeyboard: l.Buttons}
	}
	var quoted *models.ReplyParameters
	if l.ReplyTo != 0 {
		quoted = &models.ReplyParameters{MessageID: l.ReplyTo}
	}
	var sent *models.Message
	var err error
	var data []byte
	if l.File != nil {
		if data, _ = g.Media.ReadBrought(*l.File); len(data) == 0 { // Telegram takes no empty file.
			l.Text = "(" + l.File.Name + " is empty, or no longer stored.)"
		}
	}
	switch {
	case len(data) > 0:
		sent, err = g.api.SendDocument(ctx, &bot.SendDocumentParams{
			ChatID: l.chat, Document: &models.InputFileUpload{Filename: notInFileNames().ReplaceAllString(l.File.Name, "_"), Data: bytes.NewReader(data)},
		})
	case picture != nil:
		sent, err = g.api.SendPhoto(ctx, &bot.SendPhotoParams{
			ChatID: l.chat, Photo: &models.InputFileUpload{Filename: "screen.jpg", Data: bytes.NewReader(picture)},
			Caption: l.Text, CaptionEntities: l.Entities, ReplyMarkup: buttons,
		})
	default:
		if l.Picture != "" {
			l.Text += "\n(The picture is gone. /screen takes a new one.)"
		}
		sent, err = g.api.SendMessage(ctx, &bot.SendMessageParams{
			ChatID: l.chat, Text: l.Text, Entities: l.Entities, ReplyMarkup: buttons, ReplyParameters: quoted,
			// A preview would have Telegram fetch an address that a model wrote.
			LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: new(true)},
		})
	}
	if err != nil {
		return 0, g.api.explain(err)
	}
	return sent.ID, nil
}

// withdrawNext puts a closed request's outcome in the place of its buttons.
func (g *gateway) withdrawNext(ctx context.Context, chat int64) (found bool, err error) {
	asks, err := g.asks(ctx, `chat = ? AND outcome != '' AND message AND NOT withdrawn LIMIT 1`, chat)
	if len(asks) == 0 {
		return false, err
	}
	if err := g.label(ctx, chat, asks[0].message, asks[0].outcome); err != nil && !hopeless(err) {
		return true, err
	}
	return true, g.DB.Exec(`UPDATE telegram_asks SET withdrawn = 1 WHERE id = ?`, asks[0].id)
}

// label replaces a message's buttons with one that does nothing.
func (g *gateway) label(ctx context.Context, chat int64, message int, words string) error {
	_, err := g.api.EditMessageReplyMarkup(ctx, &bot.EditMessageReplyMarkupParams{
		ChatID: chat, MessageID: message, ReplyMarkup: models.InlineKeyboardMarkup{InlineKeyboard: keyboard{{button(words, "", nothing)}}},
	})
	return g.api.explain(err)
}
