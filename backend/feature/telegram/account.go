package telegram

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/people/peopledb"
	"sidepocket/backend/core/session/sessiondb"
)

// account is a person's private chat with the bot.
type account struct {
	chat         int64
	person, name string
	role         people.Role
	// used is the session chosen with /use, and home is their Assistant chat. Either may be 0.
	used, home int64
	// awaited is the ask that their next message answers.
	awaited string
}

// accounts lists those of people who have access now.
func (s *Service) accounts(ctx context.Context, condition string, args ...any) ([]account, error) {
	return store.All(ctx, s.DB, func(row store.Row) (a account, err error) {
		err = row.Scan(&a.chat, &a.person, &a.name, &a.role, &a.used, &a.home, &a.awaited)
		return a, err
	}, `SELECT chat, person, telegram_accounts.name, ifnull(role, 'owner'), ifnull(session, 0),
		(SELECT ifnull(min(id), 0) FROM `+sessiondb.AssistantChats+` WHERE creator = person), awaited
		FROM telegram_accounts LEFT JOIN `+peopledb.Invited+` ON id = person WHERE (person = 'owner' OR role != 'removed') `+condition, args...)
}

func (s *Service) accountOf(ctx context.Context, chat int64) (found account, known bool, err error) {
	accounts, err := s.accounts(ctx, `AND chat = ?`, chat)
	if len(accounts) == 0 {
		return found, false, err
	}
	return accounts[0], true, err
}

// forget unlinks a person's account, drops what waits for it and ends its buttons.
func forget(tx *sql.Tx, person string) error {
	const chat = `chat = (SELECT chat FROM telegram_accounts WHERE person = ?)`
	_, err := tx.Exec(`DELETE FROM telegram_outbox WHERE `+chat+`; UPDATE telegram_asks SET outcome = '`+ended+`' WHERE outcome = '' AND `+chat+`;
		DELETE FROM telegram_accounts WHERE person = ?`, person, person, person)
	return err
}

// forgetRemoved unlinks the people who have been removed.
func (s *Service) forgetRemoved(ctx context.Context) error {
	removed, err := store.All(ctx, s.DB, store.Column[string], `SELECT person FROM telegram_accounts JOIN `+peopledb.Invited+` ON id = person WHERE role = 'removed'`)
	for _, person := range removed {
		if err := s.DB.Write(func(tx *sql.Tx) error { return forget(tx, person) }); err != nil {
			return err
		}
	}
	return err
}

// tellOfDeletion warns those who follow a session, since their next message would go elsewhere.
func (s *Service) tellOfDeletion(ctx context.Context, session int64) error {
	followers, err := s.accounts(ctx, `AND session = ?`, session)
	if len(followers) == 0 {
		return err
	}
	var messages []outgoing
	for _, each := range followers {
		next := "What you write now goes to your Assistant."
		if each.role == people.Viewer {
			next = "/sessions lists what you can follow."
		}
		messages = append(messages, messagesTo(each.chat, 0, plain("The session that you followed has been deleted. "+next))...)
	}
	return s.DB.Write(func(tx *sql.Tx) error { return enqueue(tx, messages) })
}

// pair lets in a stranger who sends a good code. Any other gets no sign of life.
func (g *gateway) pair(ctx context.Context, key string, m *models.Message) error {
	if err := g.forgetRemoved(ctx); err != nil {
		return err
	}
	from := m.From
	name := safetext.Line(from.FirstName+" "+from.LastName, 60)
	shown := name
	if from.Username != "" {
		shown += " (@" + safetext.Line(from.Username, 40) + ")"
	}
	person, err := g.People.Redeem(strings.TrimPrefix(m.Text, "/start"), strconv.FormatInt(from.ID, 10), name, func(tx *sql.Tx, person people.Person) error {
		if err := forget(tx, person.ID); err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT INTO telegram_accounts (chat, person, name) VALUES (?, ?, ?)`, from.ID, person.ID, shown); err != nil {
			return err
		}
		return g.finish(tx, key, messagesTo(from.ID, 0, plain("You are linked to Sidepocket. "+introduction(person.Role))))
	})
	if fault.KindOf(err) == fault.Refused {
		return nil
	}
	if err == nil {
		g.Notices.Post(notice.Notice{Level: notice.Info, Message: fmt.Sprintf("%s joined on Telegram as %s.", shown, person.Role)})
	}
	return err
}

func introduction(role people.Role) string {
	const sessions = "/sessions lists your sessions, and /use ID follows one."
	switch role {
	case people.Viewer:
		return "You can read the sessions that the owner shares with you.\n\n" + sessions
	case people.Guest:
		return "Write here to reach an Assistant of your own. The owner can read it, and allows whatever needs allowing.\n\n" + sessions + " /use comes back, and /help lists more."
	}
	return "Write here to reach your Assistant.\n\n" + sessions + " /use comes back, /screen shows the phone, and /help lists more."
}
