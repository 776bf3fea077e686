// Package assistant is the pinned chat: it onboards a person, routes each message to a task or to conversation,
// and looks after the other sessions.
package assistant

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/assistant/helper"
	"sidepocket/backend/feature/assistant/narrator"
	"sidepocket/backend/feature/assistant/onboarding"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/feature/skill"
	"sidepocket/backend/feature/workspace"
)

const (
	// crowdedTokens is the context above which the chat is summarised, once it has been idle for idleFor.
	crowdedTokens = 60_000
	idleFor       = time.Minute
)

// Options is what the service needs.
type Options struct {
	deps.Base
	Sessions  *session.Store
	Runner    *session.Runner
	People    *people.Service
	Phones    *phone.Service
	Workspace *workspace.Service
	Skills    *skill.Library
	// Secrets gives what is masked in a session, whose transcript may hold one that was allowed for a single read.
	Secrets func(context.Context, agent.Session) secret.Set
	// DefaultModel gives a new chat its model, or "" when none can be used.
	DefaultModel func(context.Context) (model, thinking string)
}

// Service is the Assistant.
type Service struct {
	Options
	asker    helper.Asker
	Narrator *narrator.Narrator
	// locale is the window's language, for a person who has not written yet.
	locale *setting.Value[string]
	// sorted says of scheduled messages whether each is a task, so that the classifier is asked once while a phone is away.
	sorted sync.Map

	titling    sync.Mutex // guards titled, the name that retitle last saw
	titled     string
	background event.Background

	closing context.Context
	close   context.CancelFunc
	idling  sync.WaitGroup
}

// New defines the settings assistant.helperModel and assistant.narrate. It does no I/O.
func New(options Options) *Service {
	s := &Service{Options: options, locale: setting.Private(options.Settings, "assistant.locale", "")}
	s.closing, s.close = context.WithCancel(context.Background())
	s.asker = helper.Asker{Runner: s.Runner, Notices: s.Notices, Helper: setting.Define(s.Settings, "assistant.helperModel", "", nil)}
	s.Narrator = &narrator.Narrator{Asker: s.asker, Sessions: s.Sessions, Enabled: setting.Define(s.Settings, "assistant.narrate", true, nil).Get, Space: s.space}
	return s
}

// Module is the chat. The chat's /stop must come before that of other sessions.
func (s *Service) Module() agent.Module {
	kind := agent.Kind{
		Name: kinds.Assistant, Pinned: true, Unsteered: true, Begin: s.begin,
		Folder: func(session agent.Session) string { return s.space(session).Dir },
		Check:  func(_ context.Context, session agent.Session) (agent.Session, error) { return session, nil },
	}
	tools := append(s.sessionTools(), agent.NewTool(startTaskTool, "Start a task, which works the phone step by step and reports here.", s.prepareTask).
		Replayable().Briefly("Start a job on the phone."))
	for i, tool := range tools {
		tools[i] = tool.For(kinds.Assistant)
	}
	return agent.Module{Name: "assistant", Start: s.Start, Close: s.Close, Kinds: []agent.Kind{kind}, Tools: tools, Commands: s.commands, Hooks: agent.Hooks{
		BeforePost: s.beforePost, BeforeTool: s.refusePasswordLesson, Doubt: s.doubt, BeforeEnd: s.beforeEnd,
	}}
}

// Close ends what runs beside the sessions, which must be closed first.
func (s *Service) Close() {
	s.close()
	s.background.Close()
	s.Narrator.Close()
	s.idling.Wait()
}

func (s *Service) space(session agent.Session) workspace.Space {
	return s.Workspace.Space(session.Person())
}

// Chat returns a person's chat. It is made on first use, with the default model.
func (s *Service) Chat(ctx context.Context, id string) (session.Session, error) {
	person, err := s.People.Get(ctx, id)
	if err != nil {
		return session.Session{}, err
	}
	title := plainTitle
	if person.Role != people.Owner {
		title = person.Name + "’s Assistant"
	}
	model, thinking := s.DefaultModel(ctx)
	chat, err := s.Sessions.Pinned(ctx, id, title, session.Settings{Kind: kinds.Assistant, Model: model, Thinking: thinking, Mode: agent.Ask})
	if err != nil || chat.Settings.Model != "" || model == "" {
		return chat, err
	}
	chat.Settings.Model = model
	return chat, s.Runner.Configure(ctx, chat.ID, session.Settings{Model: model})
}

// Open is Chat for a person who has come to read it: in an empty chat, the Assistant speaks first.
func (s *Service) Open(ctx context.Context, locale string) (session.Session, error) {
	chat, err := s.Chat(ctx, agent.Owner)
	if err == nil {
		err = s.locale.Set(locale)
	}
	if err != nil {
		return chat, err
	}
	s.retitle(ctx) // The name may have been changed in another editor.
	if view, err := s.Sessions.Open(ctx, chat.ID, 0); err == nil && len(view.Page.Entries) == 0 {
		// Without a model it waits, and the composer says what is missing.
		_, _ = s.Runner.Send(ctx, chat.ID, session.Post{Key: fmt.Sprintf("hello:%d", chat.ID), Sender: agent.Owner, MaxMode: agent.Auto, Text: "/hello"})
	}
	return chat, nil
}

// Onboarding reports whether the Assistant is still getting to know the owner.
func (s *Service) Onboarding() bool { return onboarding.Due(s.Workspace.Space(agent.Owner)) }

func (s *Service) localeHint() string {
	return cmp.Or(s.locale.Get(), s.Getenv("LC_ALL"), s.Getenv("LC_MESSAGES"), s.Getenv("LANG"))
}

// beforePost gives a message its time, since the system prompt has no clock.
func (s *Service) beforePost(ctx context.Context, session agent.Session, posted *message.Message) error {
	if session.Kind != kinds.Assistant || posted.Role != message.User {
		return nil
	}
	stored := metaOf(*posted)
	stored.Sent = s.Clock.Now().In(s.Workspace.Location(session.Person())).Format("Monday 2006-01-02 15:04 MST")
	stored.attach(posted)
	if posted.Via == message.ViaSchedule {
		return s.awaitPhone(ctx, session, *posted)
	}
	return nil
}

func (s *Service) beforeEnd(ctx context.Context, ended agent.Session, _ []message.Message, outcome *agent.Outcome) {
	if ended.Kind != kinds.Assistant || !outcome.OK {
		return
	}
	s.retitle(ctx)
	s.compactWhenIdle(ctx, ended)
}

// compactWhenIdle has a long chat summarised while nobody waits for it.
func (s *Service) compactWhenIdle(ctx context.Context, ended agent.Session) {
	before, err := s.Sessions.Get(ctx, ended.ID)
	if err != nil || before.ContextTokens <= crowdedTokens {
		return
	}
	s.idling.Go(func() {
		if s.Runner.Wait(s.closing, ended.ID) != nil || s.Clock.Sleep(s.closing, idleFor) != nil {
			return
		}
		now, err := s.Sessions.Open(s.closing, ended.ID, 0)
		if err == nil && now.Session.State == session.Idle && len(now.Queue.Messages) == 0 && now.Session.ContextTokens == before.ContextTokens {
			// Should this fail, the chat is summarised when it nears the model's window.
			key := fmt.Sprintf("compact:%d:%d", ended.ID, ended.Turn)
			_, _ = s.Runner.Send(s.closing, ended.ID, session.Post{Key: key, Sender: ended.Requester, MaxMode: agent.Plan, Text: "/compact"})
		}
	})
}
