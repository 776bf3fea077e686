package backend

import (
	"context"
	"errors"
	"path/filepath"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/conversation"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/assistant"
	"sidepocket/backend/feature/briefing"
	"sidepocket/backend/feature/browser"
	"sidepocket/backend/feature/changes"
	"sidepocket/backend/feature/extension"
	"sidepocket/backend/feature/files"
	"sidepocket/backend/feature/githubwatch"
	"sidepocket/backend/feature/goal"
	"sidepocket/backend/feature/mcpclient"
	"sidepocket/backend/feature/memory"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/feature/phone/codes"
	"sidepocket/backend/feature/phone/drive"
	"sidepocket/backend/feature/review"
	"sidepocket/backend/feature/schedule"
	"sidepocket/backend/feature/skill"
	"sidepocket/backend/feature/team"
	"sidepocket/backend/feature/telegram"
	"sidepocket/backend/feature/todo"
	"sidepocket/backend/feature/tools"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/feature/worktree"
)

// Features is the services of the features that a front calls.
type Features struct {
	Changes    *changes.Service
	Review     *review.Service
	Files      *files.Service
	Workspace  *workspace.Service
	Phones     *phone.Service
	Todos      todo.Service
	Worktrees  *worktree.Service
	Sandbox    *sandbox.Service
	Tools      *tools.Service
	Reporter   workspace.Reporter
	Memory     *memory.Service
	Assistant  *assistant.Service
	Schedules  *schedule.Service
	Team       *team.Service
	Telegram   *telegram.Service
	Goals      *goal.Service
	Browsers   *browser.Service
	Watches    *githubwatch.Service
	MCP        *mcpclient.Service
	Extensions *extension.Service
}

// newFeatures builds each feature from core and the ones before it, and registers their modules.
func newFeatures(c *Core) (f *Features, err error) {
	f = &Features{}
	ownSpace, guests := filepath.Join(c.DataDir, "workspace"), filepath.Join(c.DataDir, rules.GuestWorkspaces)
	skills := &skill.Library{Home: c.places.Home, PiDir: c.places.Pi, Workspace: ownSpace, Guests: guests, ExtraPaths: c.Models.PiSkillPaths, Notices: c.Notices}
	f.Changes = changes.New(changes.Options{Base: c.Base, Home: c.places.Home, IsKey: c.places.IsKey, Restore: c.Registry.Restore})
	f.Workspace = workspace.New(workspace.Options{Base: c.Base, Dir: ownSpace, Guests: guests})
	f.Phones = phone.New(phone.Options{Base: c.Base, Gate: c.Gate, Keychain: c.keychain, Workspace: f.Workspace, Skills: skills, MayUse: c.People.MayUsePhone})
	f.Reporter = workspace.Reporter{Workspace: f.Workspace, Compact: c.Models.Compact, Prompt: func(ctx context.Context, compact bool) workspace.Prompt {
		setup, _ := c.Registry.Setup(ctx, agent.Session{Kind: kinds.Task, Folder: ownSpace}) // An estimate can do without a section.
		setup.Model.Compact = compact
		return f.Phones.Prompt(setup)
	}}
	phoneCodes := codes.Service{Sessions: c.Sessions, People: c.People, Secrets: f.Phones.Secrets}
	phoneTool := &drive.Tool{Services: drive.Services{Runner: c.Runner, Phones: f.Phones, Clock: c.Clock, Media: c.Media}, Gate: c.Gate, Settings: c.Settings}
	f.Sandbox = sandbox.New(sandbox.Options{
		Settings: c.Settings, Dir: filepath.Join(c.DataDir, "sandbox"), Gate: c.Gate, Places: c.places, PlacesFor: c.Gate.PlacesFor, Unrecorded: f.Changes.Unrecorded,
		BeforeWrite: f.Changes.BeforeWrite, DialADB: f.Phones.ADB().Dial, ADBPort: f.Phones.ADB().Port, ModelPorts: c.Models.LocalPorts,
	})
	f.Tools = tools.New(c.Base, c.Media, tools.Secrets{
		Variables: c.Models.SecretVariables, IsKeyFile: c.places.IsKey, DataDir: c.places.Data, Redact: phoneCodes.Redact,
		Hidden: c.Registry.Hidden, Lent: c.Registry.CommandEnv,
	}, f.Sandbox, f.Changes.Follow)
	f.Review = &review.Service{
		Base: c.Base, Folder: c.Sharing.Folder, Changes: f.Changes, Shell: f.Tools.Shell(), Send: c.Runner.Send, AskModel: c.Runner.AskModel,
		Secrets: f.Tools.Known, IsKey: c.places.IsKey,
	}
	f.Files = &files.Service{Folder: c.Sharing.Folder, IsKey: c.places.IsKey, Cache: filepath.Join(c.places.Data, "cache")}
	f.Memory = &memory.Service{Base: c.Base, Workspace: f.Workspace, Sessions: c.Sessions, Routines: f.Phones.Routines}
	defaultModel := func(ctx context.Context) (string, string) {
		choice := c.Models.Default(ctx)
		return choice.Model, choice.Thinking
	}
	f.Assistant = assistant.New(assistant.Options{
		Base: c.Base, Sessions: c.Sessions, Runner: c.Runner, People: c.People, Phones: f.Phones, Workspace: f.Workspace, Skills: skills,
		Secrets: f.Tools.Known, DefaultModel: defaultModel,
	})
	f.Schedules = schedule.New(schedule.Options{
		Base: c.Base, Sessions: c.Sessions, Runner: c.Runner, Workspace: f.Workspace, HasPIN: f.Phones.HasPIN, Assistant: f.Assistant.Chat,
	})
	f.Team = team.New(team.Options{Base: c.Base, Sessions: c.Sessions, Runner: c.Runner, Models: c.Models, People: c.People})
	f.Telegram = telegram.New(telegram.Options{
		Base: c.Base, Keychain: c.keychain, Media: c.Media,
		Sessions: c.Sessions, Runner: c.Runner, People: c.People, Phones: f.Phones, Assistant: f.Assistant,
	})
	f.Worktrees = worktree.New(worktree.Options{Base: c.Base, Sessions: c.Sessions, Runner: c.Runner, Places: c.places, Disposable: changes.Disposable})
	f.Todos = todo.Service{Base: c.Base}
	f.Goals = &goal.Service{Base: c.Base, Sessions: c.Sessions, Runner: c.Runner, Shell: f.Tools.Shell(), Redact: f.Phones.Secrets.Redact}
	f.Browsers = browser.New(browser.Options{
		Base: c.Base, Sessions: c.Sessions, Dir: filepath.Join(c.DataDir, rules.BrowserProfiles), Hidden: c.Models.SecretVariables,
		Secrets: f.Tools.Known, Serves: f.Tools.Serves, PlacesFor: c.Gate.PlacesFor, Cache: filepath.Join(c.places.Data, "cache"),
	})
	f.Watches = githubwatch.New(githubwatch.Options{Base: c.Base, Keychain: c.keychain, Sessions: c.Sessions, Runner: c.Runner, Assistant: f.Assistant.Chat, On: c.Registry.On})
	f.MCP = mcpclient.New(mcpclient.Options{
		Base: c.Base, Registry: c.Registry, Keychain: c.keychain, Gate: c.Gate, Secrets: f.Tools.Known,
		Environment: f.Tools.Shell().Environment, Version: Version, Revoke: c.Gate.RevokeServer,
	})

	f.Extensions = extension.New(extension.Options{
		Base: c.Base, Keychain: c.keychain,
		Registry: c.Registry, Models: c.Models, Skills: skills, Sessions: c.Sessions, People: c.People, Team: f.Team,
		Runner: c.Runner, Gate: c.Gate, Tools: f.Tools, Browsers: f.Browsers, DefaultModel: defaultModel,
	})
	// Hooks run, and tools and switches are listed, in this order.
	for _, module := range []agent.Module{
		f.Assistant.Module(), f.Assistant.Narrator.Module(), c.Runner.Module(), conversation.Module(c.Media, c.Notices),
		f.Worktrees.Module(), f.Changes.Module(), f.Sandbox.Module(), f.Tools.Module(), f.Phones.Module(), phoneCodes.Module(), phoneTool.Module(), f.Reporter.Module(), f.Memory.Module(),
		f.Schedules.Module(), f.Team.Module(), skills.Module(), f.Telegram.Module(), f.Goals.Module(), f.Browsers.Module(), f.Browsers.FetchModule(),
		briefing.Service{Clock: c.Clock, Secrets: f.Tools.Known}.Module(), f.Todos.Module(),
		f.Watches.PullModule(), f.Watches.RepoModule(), f.MCP.Module(), skills.ClaudeModule(), f.Extensions.Module(),
	} {
		err = errors.Join(err, c.Registry.Register(module))
	}
	return f, err
}
