package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/front/instance"
)

type runFlags struct {
	session, cwd, phone, model, thinking, mode, limit string
	// isTask is true with --phone, whose serial may be empty for the default phone.
	isTask    bool
	assistant bool
	worktree  bool
	id        int64
}

func (p *program) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run [flags] MESSAGE",
		Short: "Give the agent a job in a folder or on a phone, and wait for it",
		Long:  "Gives the agent a job and waits for it. A MESSAGE of - is read from standard input. Slash commands work.",
		Args:  func(command *cobra.Command, args []string) error { return flags.check(command, args) },
		RunE: p.does(func(ctx context.Context, args []string) error {
			return p.follow(ctx, func() (started, error) { return p.post(ctx, flags, args) })
		}),
	}
	set := command.Flags()
	set.StringVar(&flags.cwd, "cwd", "", "work in `DIR` (default: here)")
	set.BoolVar(&flags.worktree, "worktree", false, "work in a git worktree of the folder, on a branch of its own")
	set.StringVar(&flags.session, "session", "", "continue the session `ID`; with no message, go on after a failure")
	set.StringVar(&flags.phone, "phone", "", "run a task on the phone `SERIAL` (\"\" for the default phone)")
	set.BoolVar(&flags.assistant, "assistant", false, "write to the Assistant, which answers or starts a task")
	set.StringVar(&flags.model, "model", "", "the `MODEL`, as provider/modelId or a bare id")
	set.StringVar(&flags.thinking, "thinking", "", "the thinking `LEVEL`: "+strings.Join(agent.ThinkingLevels(), ", "))
	set.StringVar(&flags.mode, "mode", "", "the `MODE`: plan changes nothing; ask (default) runs commands in the sandbox,\n"+
		"and asks before a new host or a command with no sandbox; auto asks only about dangers and to open the sandbox")
	set.StringVar(&flags.limit, "limit", "", "spend at most `DOLLARS` in the session, with its subagents and team")
	p.addFollowFlags(command)
	return command
}

func (f *runFlags) check(command *cobra.Command, args []string) (err error) {
	f.isTask = command.Flags().Changed("phone")
	continues := command.Flags().Changed("session")
	switch {
	case len(args) == 0 && !continues:
		return fault.New(fault.Invalid, "There is no message.").Fix("Give one, as in: sidepocket run \"Fix the failing test\"")
	case len(slices.DeleteFunc([]bool{continues, f.isTask, f.cwd != "", f.assistant}, func(given bool) bool { return !given })) > 1:
		return fault.New(fault.Invalid, "--assistant, --cwd, --phone and --session each say where to work.").Fix("Give only one of them.")
	case f.worktree && (continues || f.isTask || f.assistant):
		return fault.New(fault.Invalid, "--worktree is for a new session in a folder.").Fix("Leave out --assistant, --phone and --session.")
	}
	if continues {
		f.id, err = parseSessionID(f.session)
	}
	if err == nil {
		_, err = spend.ParseLimit(f.limit)
	}
	if err == nil && f.mode != "" {
		_, err = agent.ParseMode(f.mode)
	}
	if err == nil && f.thinking != "" {
		_, err = agent.ParseThinking(f.thinking)
	}
	return err
}

func (p *program) post(ctx context.Context, flags runFlags, args []string) (started, error) {
	post := session.Post{Key: rand.Text(), Sender: agent.Owner, MaxMode: agent.Auto, Text: strings.Join(args, " "), Env: p.caller.Env}
	if post.Text == "-" {
		var err error
		if post.Text, err = p.readText(ctx, instance.All); err != nil {
			return started{}, err
		}
	}
	runner := p.app.Runner
	settings := session.Settings{Model: flags.model, Thinking: flags.thinking, Mode: agent.Mode(flags.mode)}
	if flags.assistant {
		chat, err := p.app.Assistant.Chat(ctx, agent.Owner)
		if err != nil {
			return started{}, err
		}
		flags.id = chat.ID
	}
	if err := p.checkEnvironment(ctx, flags); err != nil {
		return started{}, err
	}
	post.Limit, _ = spend.ParseLimit(flags.limit) // It was checked with the flags.
	if flags.id != 0 && flags.limit != "" {
		if err := p.app.Spend.SetSessionLimit(flags.id, post.Limit); err != nil {
			return started{}, err
		}
	}
	var receipt session.Receipt
	var err error
	switch {
	case len(args) == 0:
		if err := runner.Configure(ctx, flags.id, settings); err != nil {
			return started{}, err
		}
		behind := slices.Contains(p.app.Sessions.Busy(), flags.id)
		return started{sessions: []int64{flags.id}, behind: behind}, cmp.Or(runner.Continue(ctx, flags.id), runner.RecoverFamily(ctx, flags.id))
	case flags.worktree:
		receipt, err = p.app.Worktrees.Start(ctx, p.withDefaults(ctx, settings, flags), post)
		if made, missing := p.app.Sessions.Get(ctx, receipt.Session); missing == nil {
			dir := made.Settings.Folder
			fmt.Fprintln(p.caller.Stderr, safetext.Printable(fmt.Sprintf("Session %d works on the branch %s, in %s.", made.ID, p.app.Worktrees.Place(dir).Branch, dir)))
		}
	case flags.id == 0:
		receipt, err = runner.Start(ctx, p.withDefaults(ctx, settings, flags), post)
	default:
		post.Change = settings
		if receipt, err = runner.Send(ctx, flags.id, post); err == nil && receipt.Reply == "" {
			err = runner.RecoverFamily(ctx, flags.id)
		}
	}
	if receipt.Reply != "" {
		return started{answered: receipt}, err
	}
	return started{sessions: []int64{receipt.Session}, key: post.Key, behind: receipt.Behind}, err
}

func (p *program) checkEnvironment(ctx context.Context, flags runFlags) error {
	if flags.id != 0 {
		existing, err := p.app.Sessions.Get(ctx, flags.id)
		if err != nil {
			return err
		}
		flags.model, flags.isTask = cmp.Or(flags.model, existing.Settings.Model), existing.Settings.Kind != kinds.Folder
	}
	return cmp.Or(p.checkModels(ctx, flags.model), p.checkAdb(flags.isTask))
}

// checkResume checks the environment for the work that nothing is doing now.
func (p *program) checkResume(ctx context.Context) error {
	sessions, err := p.app.Sessions.List(ctx)
	var models []string
	busy, onPhone := p.app.Sessions.Busy(), false
	for _, each := range sessions {
		if each.Unfinished() && !slices.Contains(busy, each.ID) {
			models, onPhone = append(models, each.Settings.Model), onPhone || each.Settings.Kind != kinds.Folder
		}
	}
	if err != nil || len(models) == 0 {
		return err
	}
	return cmp.Or(p.checkModels(ctx, models...), p.checkAdb(onPhone))
}

func (p *program) withDefaults(ctx context.Context, settings session.Settings, flags runFlags) session.Settings {
	usual := p.app.Models.Default
	if settings.Model == "" {
		usual = p.app.Models.FreshDefault
	}
	defaults := usual(ctx)
	settings.Model, settings.Thinking = cmp.Or(settings.Model, defaults.Model), cmp.Or(settings.Thinking, defaults.Thinking)
	if flags.isTask {
		settings.Kind, settings.Phone = kinds.Task, flags.phone
	} else {
		settings.Folder = folder.Resolve(p.caller.Dir, flags.cwd)
	}
	return settings
}

// readText reads standard input. PowerShell pipes UTF-16 or adds a byte order mark.
func (p *program) readText(ctx context.Context, how instance.Input) (string, error) {
	data, err := p.caller.Read(ctx, how)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data, "")
	switch {
	case err != nil:
		return "", fault.New(fault.Invalid, "Standard input is not text.").Fix("Pipe text into the command.")
	case text.BadLine > 0 && text.IsUTF8():
		return "", fault.New(fault.Invalid, "Standard input, line %d: the text is not UTF-8.", text.BadLine).Fix("Convert it first, with iconv for example.")
	}
	return strings.TrimRight(text.Text, "\r\n"), nil
}

func (p *program) resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "resume", Short: "Finish interrupted and held work, then exit", Args: cobra.NoArgs,
		RunE: p.does(func(ctx context.Context, _ []string) error {
			return p.follow(ctx, func() (started, error) {
				if err := p.checkResume(ctx); err != nil {
					return started{}, err
				}
				ids, err := p.app.Runner.Recover(ctx)
				return started{sessions: ids, answered: session.Receipt{Reply: "Nothing is unfinished."}}, err
			})
		}),
	}
	p.addFollowFlags(command)
	return command
}
