// Package backend opens the data folder and wires every service together. The fronts work on its App.
package backend

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"sidepocket/backend/agent"
	"sidepocket/backend/assistant"
	"sidepocket/backend/builtin/browser"
	"sidepocket/backend/builtin/goal"
	"sidepocket/backend/builtin/mcp"
	"sidepocket/backend/builtin/watch"
	"sidepocket/backend/changes"
	"sidepocket/backend/clock"
	"sidepocket/backend/conversation"
	"sidepocket/backend/doctor"
	"sidepocket/backend/event"
	"sidepocket/backend/extension"
	"sidepocket/backend/folder"
	"sidepocket/backend/guard"
	"sidepocket/backend/guard/rules"
	"sidepocket/backend/keychain"
	"sidepocket/backend/logfile"
	"sidepocket/backend/media"
	"sidepocket/backend/memory"
	"sidepocket/backend/model"
	"sidepocket/backend/notice"
	"sidepocket/backend/people"
	"sidepocket/backend/phone"
	"sidepocket/backend/schedule"
	"sidepocket/backend/session"
	"sidepocket/backend/setting"
	"sidepocket/backend/skill"
	"sidepocket/backend/spend"
	"sidepocket/backend/store"
	"sidepocket/backend/team"
	"sidepocket/backend/telegram"
	"sidepocket/backend/tools"
	"sidepocket/backend/workspace"
)

// Version is the app's version.
const Version = "0.1.0"

// Options is where an App lives.
type Options struct {
	// DataDir must exist, and be owned by this process.
	DataDir string
	Clock   clock.Clock
	Getenv  func(string) string
}

// App is the typed services that every front calls, and the event stream that they follow.
type App struct {
	DataDir    string
	DB         *store.DB
	Events     *event.Bus
	Log        *slog.Logger
	Clock      clock.Clock
	Media      media.Store
	Settings   *setting.Store
	Theme      *setting.Value[string]
	Notices    *notice.Service
	Models     *model.Service
	Gate       *guard.Gate
	Sessions   *session.Service
	Changes    *changes.Service
	Phones     *phone.Service
	Workspace  *workspace.Service
	Memory     *memory.Service
	Schedules  *schedule.Service
	Assistant  *assistant.Service
	Spend      *spend.Service
	People     *people.Service
	Team       *team.Service
	Telegram   *telegram.Service
	Extensions *extension.Service
	Goals      *goal.Service
	Browsers   *browser.Service
	Watches    *watch.Service
	MCP        *mcp.Service
	Doctor     doctor.Doctor

	tools   *tools.Service
	logFile *logfile.Writer
}

// Open opens the database and wires the services. It starts no work, and touches neither the keychain nor the network.
func Open(ctx context.Context, options Options) (*App, error) {
	dir := options.DataDir
	app := &App{DataDir: dir, Events: &event.Bus{}, Clock: options.Clock, Media: media.Store{Dir: filepath.Join(dir, "media")}}
	var err error
	if app.logFile, err = openLog(dir); err != nil {
		return nil, err
	}
	app.Log = slog.New(slog.NewTextHandler(app.logFile, nil))
	if app.DB, err = store.Open(ctx, filepath.Join(dir, databaseName)); err != nil {
		return nil, errors.Join(err, app.logFile.Close())
	}
	if app.Settings, err = setting.Open(ctx, app.DB, app.Events); err != nil {
		return nil, errors.Join(err, app.DB.Close(), app.logFile.Close())
	}
	if err := app.wire(options.Getenv); err != nil {
		return nil, errors.Join(err, app.Close())
	}
	return app, nil
}

func (a *App) wire(getenv func(string) string) error {
	home, pi := folder.Resolve("", "~"), piDir(getenv)
	guests := filepath.Join(a.DataDir, rules.GuestWorkspaces)
	registry, secrets := &agent.Registry{}, keychain.New()

	a.Theme = setting.Define(a.Settings, "theme", "system", setting.OneOf("system", "light", "dark"))
	screenshotMB := setting.Define(a.Settings, "screenshotsMB", media.DefaultScreenshotMB, media.CheckScreenshotMB)
	a.Media.Retention = &media.Retention{Bytes: func() int64 { return int64(screenshotMB.Get()) << 20 }}
	a.Notices = &notice.Service{DB: a.DB, Events: a.Events, Clock: a.Clock, Log: a.Log}
	a.Models = model.New(model.Options{
		Settings: a.Settings, Events: a.Events, Notices: a.Notices, Keychain: secrets, Clock: a.Clock, PiDir: pi, Getenv: getenv,
	})
	skills := &skill.Library{Home: home, PiDir: pi, Workspace: filepath.Join(a.DataDir, "workspace"), ExtraPaths: a.Models.PiSkillPaths, Notices: a.Notices}
	a.Gate = &guard.Gate{DB: a.DB, Events: a.Events, Notices: a.Notices, Clock: a.Clock, Places: func(dir string) rules.Places {
		places := rules.Places{Folder: dir, Home: home, Data: a.DataDir, Pi: pi, Instructions: append(conversation.InstructionFiles(dir), a.Extensions.Sources()...)}
		if filepath.Dir(dir) != guests {
			places.Skills = skills.Readable(dir)
		}
		return places
	}}
	a.Spend = &spend.Service{DB: a.DB, Events: a.Events, Notices: a.Notices}
	a.People = &people.Service{DB: a.DB, Events: a.Events, Clock: a.Clock, DataDir: a.DataDir}
	a.Sessions = session.New(session.Options{
		DB: a.DB, Events: a.Events, Notices: a.Notices, Clock: a.Clock, Media: a.Media, Registry: registry, Gate: a.Gate, Models: a.Models,
		Spend: a.Spend, Access: a.People,
	})
	a.People.Sessions = a.Sessions
	a.Team = team.New(team.Options{DB: a.DB, Settings: a.Settings, Sessions: a.Sessions, Models: a.Models, People: a.People})
	a.Changes = changes.New(changes.Options{
		DB: a.DB, Events: a.Events, Notices: a.Notices, Clock: a.Clock, Dir: filepath.Join(a.DataDir, "snapshots"), DataDir: a.DataDir,
	})
	a.Workspace = workspace.New(workspace.Options{
		Dir: skills.Workspace, Guests: guests, Settings: a.Settings, Events: a.Events, Notices: a.Notices,
		Estimate: func(ctx context.Context) workspace.Prompt {
			setup, _ := registry.Setup(ctx, agent.Session{Kind: agent.TaskKind, Folder: skills.Workspace}) // An estimate can do without a section.
			return a.Phones.Prompt(setup)
		},
	})
	a.Memory = memory.New(memory.Options{DB: a.DB, Events: a.Events, Notices: a.Notices, Clock: a.Clock, Workspace: a.Workspace})
	a.Phones = phone.New(phone.Options{
		Settings: a.Settings, Events: a.Events, Notices: a.Notices, Clock: a.Clock, Getenv: getenv, DataDir: a.DataDir, Keychain: secrets,
		DB: a.DB, Workspace: a.Workspace, Skills: skills,
	})
	a.Assistant = assistant.New(assistant.Options{
		Settings: a.Settings, Notices: a.Notices, Clock: a.Clock, Getenv: getenv,
		Sessions: a.Sessions, Models: a.Models, People: a.People, Phones: a.Phones, Workspace: a.Workspace, Skills: skills,
	})
	a.Schedules = schedule.New(schedule.Options{
		DB: a.DB, Events: a.Events, Notices: a.Notices, Settings: a.Settings, Clock: a.Clock, Getenv: getenv,
		Sessions: a.Sessions, Workspace: a.Workspace, HasPIN: a.Phones.HasPIN, Assistant: a.Assistant.Chat,
	})
	a.People.Schedules = a.Schedules
	a.Telegram = telegram.New(telegram.Options{
		DB: a.DB, Events: a.Events, Notices: a.Notices, Settings: a.Settings, Clock: a.Clock, Keychain: secrets, Media: a.Media,
		Sessions: a.Sessions, People: a.People, Phones: a.Phones, Assistant: a.Assistant,
	})
	a.tools = tools.New(tools.Secrets{
		Variables: a.Models.SecretVariables, IsKeyFile: rules.Places{Home: home, Data: a.DataDir, Pi: pi}.IsKey, Redact: a.Phones.Secrets.Redact,
	})
	a.Goals = &goal.Service{DB: a.DB, Events: a.Events, Notices: a.Notices, Sessions: a.Sessions, Shell: a.tools.Shell(), Redact: a.Phones.Secrets.Redact}
	a.wireBrowsers(getenv)
	a.wireWatches(registry, secrets, getenv)
	a.wireMCP(registry, secrets, getenv)
	a.Extensions = extension.New(extension.Options{
		DataDir: a.DataDir, DB: a.DB, Events: a.Events, Log: a.Log, Clock: a.Clock, Settings: a.Settings, Notices: a.Notices, Keychain: secrets,
		Registry: registry, Models: a.Models, Skills: skills, Sessions: a.Sessions, People: a.People, Team: a.Team,
		// One line here lets people turn a module off.
		Builtins: []extension.Builtin{
			{Name: "memory", Title: "Memory", Description: "Lets agents search their memory, keep lessons and log their tasks."},
			{Name: "schedule", Title: "Scheduling", Description: "Lets agents and /schedule set up messages for later. Schedules that exist still run."},
			{Name: "team", Title: "Subagents and teams", Description: "Lets agents hand work to subagents and linked sessions."},
		},
		Modest: []extension.Builtin{
			{Name: "goals", Title: "Done when", Description: "Adds /until, which keeps a session working until a command succeeds."},
			{Name: "browsers", Title: "Browser", Description: "Lets agents use an installed Chromium, Chrome, Brave or Edge, with a profile of its own."},
			{Name: "watches", Title: "Pull request watches", Description: "Tells a session of failed checks, conflicts and reviews on a GitHub pull request."},
			{Name: "repoWatches", Title: "Repository watches", Description: "Follows standing instructions when something happens in a GitHub repository."},
			{Name: "mcp", Title: "MCP servers", Description: "Gives agents the tools of the MCP servers that you add."},
		},
	})
	a.Doctor = a.checks(secrets, getenv)

	for _, module := range append(a.Assistant.Modules(),
		a.Sessions.Module(), conversation.Module(a.Media), a.tools.Module(), a.Changes.Module(), a.Phones.Module(),
		a.Workspace.Module(), a.Memory.Module(), a.Schedules.Module(), a.Team.Module(), skills.Module(),
	) {
		if err := registry.Register(module); err != nil {
			return err
		}
	}
	for _, module := range []agent.Module{a.Goals.Module(), a.Browsers.Module(), a.Watches.PullModule(), a.Watches.RepoModule(), a.MCP.Module()} {
		if err := registry.RegisterModest(module); err != nil {
			return err
		}
	}
	return nil
}

// Attend starts what only the open app does by itself: loading drop-ins, recovering work, firing schedules and answering on Telegram.
func (a *App) Attend(ctx context.Context) error {
	a.Extensions.Start()
	a.Schedules.Start()
	a.Telegram.Start()
	a.Watches.Start()
	return a.Sessions.Attend(ctx)
}

// Close suspends the runs, ends their commands and closes the database.
func (a *App) Close() error {
	a.Telegram.Close()
	a.Schedules.Close()
	a.Watches.Close()
	a.Sessions.Close()
	a.Browsers.Close()
	a.MCP.Close()
	a.Extensions.Close()
	a.Assistant.Close()
	a.tools.Close()
	a.Phones.Close()
	a.Models.Close()
	return errors.Join(a.DB.Close(), a.logFile.Close())
}
