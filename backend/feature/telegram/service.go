// Package telegram is the front through which people reach the app from their own phones.
//
// Updates come in by long polling (poll.go). What goes out is first committed to an outbox, together with the cursor
// or the update that it stems from (collect.go), and each chat then drains its own part (send.go).
package telegram

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"sync"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/feature/assistant"
	"sidepocket/backend/feature/phone"
)

// TokenAccount is the keychain's name for the bot's token.
const TokenAccount = "telegram-bot"

// tokenShape finds the token in what was pasted, which may be BotFather's whole message.
var tokenShape = regexp.MustCompile(`\d{5,16}:[\w-]{20,100}`)

// Options is what the service needs.
type Options struct {
	deps.Base
	Keychain  keychain.Store
	Media     media.Store
	Sessions  *session.Store
	Runner    *session.Runner
	People    *people.Service
	Phones    *phone.Service
	Assistant *assistant.Service
}

// identity is the bot that is set up. Its ID is 0 while there is none.
type identity struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
}

// Service is the bot.
type Service struct {
	Options
	baseURL *setting.Value[string]
	bot     *setting.Value[identity]

	switching sync.Mutex // guards started and stop, and orders changes of bot
	started   bool
	stop      func()

	mu      sync.Mutex // guards problem
	problem string
}

// New defines the setting telegram.baseUrl. It does no I/O.
func New(options Options) *Service {
	return &Service{
		Options: options, stop: func() {},
		baseURL: setting.Define(options.Settings, "telegram.baseUrl", "https://api.telegram.org", checkBaseURL),
		bot:     setting.Private(options.Settings, "telegram.bot", identity{}),
	}
}

// Module runs the bot while the app is open.
func (s *Service) Module() agent.Module {
	return agent.Module{Name: "telegram", Start: s.Start, Stop: s.Close, Hooks: agent.Hooks{BeforeDelete: s.tellOfDeletion}}
}

// Start begins to poll, if a bot is set up. Only the open app calls it.
func (s *Service) Start() {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.started = true
	s.Notices.Withdraw(problemTopic) // One that lasts is told again.
	s.restart()
}

// Close stops polling.
func (s *Service) Close() {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.started = false
	s.restart()
}

// restart runs the bot that is set up now. The caller holds switching.
func (s *Service) restart() {
	s.halt()
	if bot := s.bot.Get(); s.started && bot.ID != 0 {
		s.stop = startGateway(s, bot)
	}
}

func (s *Service) halt() {
	s.stop()
	s.stop = func() {}
	s.report(nil, false)
}

// Connect checks a token with Telegram, keeps it in the keychain and starts the bot.
func (s *Service) Connect(ctx context.Context, pasted string) error {
	token := tokenShape.FindString(pasted)
	if token == "" {
		return fault.New(fault.Invalid, "That is not a bot's token.").Fix("Copy it from BotFather's message: digits, a colon, then about 35 letters and digits.")
	}
	api := newAPI(s.baseURL.Get(), token)
	defer api.close()
	bot, err := api.identify(ctx)
	if err != nil {
		return err
	}
	s.switching.Lock()
	defer s.switching.Unlock()
	if err := s.Keychain.Set(ctx, TokenAccount, token); err != nil {
		return err
	}
	return s.become(bot)
}

// Disconnect stops the bot and deletes its token. People stay, for the next bot.
func (s *Service) Disconnect(ctx context.Context) error {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.People.Revoke("")
	return errors.Join(s.become(identity{}), s.Keychain.Delete(ctx, TokenAccount))
}

// become changes the bot. A new token for the same one keeps what waits to be sent.
func (s *Service) become(bot identity) error {
	s.halt()
	defer s.Events.Publish(people.Changed{})
	defer s.restart()
	if s.bot.Get().ID != bot.ID {
		// The requests stay, closed, since a late code for one must still be recognised.
		err := s.DB.Exec(`DELETE FROM telegram_outbox; UPDATE telegram_asks SET outcome = ?, withdrawn = 1, message = 0;
			UPDATE telegram_cursor SET entry = `+sessiondb.LastEntry, ended)
		if err != nil {
			return err
		}
	}
	return s.bot.Set(bot)
}

// Status is the bot as Menu → People and Telegram shows it.
type Status struct {
	// Bot is its username, or "" while none is set up.
	Bot string `json:"bot"`
	// Problem says why it does not work just now.
	Problem string `json:"problem"`
	// Accounts names each linked person's Telegram account, by their id.
	Accounts map[string]string `json:"accounts"`
}

// Status reads neither the keychain nor the network.
func (s *Service) Status(ctx context.Context) (Status, error) {
	s.mu.Lock()
	status := Status{Bot: s.bot.Get().Username, Problem: s.problem, Accounts: map[string]string{}}
	s.mu.Unlock()
	accounts, err := s.accounts(ctx, ``)
	for _, each := range accounts {
		status.Accounts[each.person] = each.name
	}
	return status, err
}

const problemTopic = "telegram"

// report sets the problem, or clears it for nil. One that needs the owner is also a notice, the first time.
func (s *Service) report(err error, needsOwner bool) {
	problem := ""
	if err != nil {
		problem = s.DB.Explain(err).Error()
	}
	s.mu.Lock()
	changed := s.problem != problem
	s.problem = problem
	s.mu.Unlock()
	if changed && needsOwner {
		s.Notices.Post(notice.Notice{Level: notice.Error, Topic: problemTopic, Message: problem})
	} else if changed && err == nil {
		s.Notices.Withdraw(problemTopic)
	}
	if changed {
		s.Events.Publish(people.Changed{})
	}
}

// Invite is an invitation with the link that opens the bot and sends its code.
type Invite struct {
	Invitation people.Invitation `json:"invitation"`
	Link       string            `json:"link"`
}

// Invite makes an invitation to this bot.
func (s *Service) Invite(role people.Role) (Invite, error) {
	bot := s.bot.Get()
	if bot.ID == 0 {
		return Invite{}, fault.New(fault.Invalid, "There is no bot yet.").Fix("Set one up in Menu → People and Telegram.")
	}
	invitation, err := s.People.Invite(role)
	return Invite{Invitation: invitation, Link: "https://t.me/" + bot.Username + "?start=" + strings.ReplaceAll(invitation.Code, "-", "")}, err
}

// Unlink ends the access of the owner's own Telegram account.
func (s *Service) Unlink() error {
	defer s.Events.Publish(people.Changed{})
	return s.DB.Write(func(tx *sql.Tx) error { return forget(tx, agent.Owner) })
}

// Retry starts the bot afresh, as after the keychain was unlocked.
func (s *Service) Retry() {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.restart()
}
