package review

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/git"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/feature/tools/shell"
)

const hookTimeout, mostOutput = 10 * time.Minute, 16 << 10

// runHook starts one as git does. `git hook run` is for those that settings name, since an older git lacks it.
const runHook = `hook() { local file=$(git rev-parse --git-path "hooks/$1"); if [ -x "$file" ]; then "$file" "${@:2}"; else git hook run "$1" -- "${@:2}"; fi; }; hook `

// ask gives a question where hooks or filters, which may call the project's own scripts, would run unconfined and nobody has agreed.
func (c *commit) ask(ctx context.Context, hooks, filters []string) *Committed {
	if len(hooks)+len(filters) == 0 || c.Hooks == HooksOutside || c.service.Shell.Effect(ctx, c.session, agent.Effect{}).Confined {
		return nil
	}
	question := &Committed{Choices: []string{HooksOutside}}
	var names []string
	for _, name := range hooks {
		names = append(names, "its "+name+" hook")
	}
	for _, name := range filters {
		names = append(names, "its filter "+name)
	}
	if filters == nil {
		question.Choices = append(question.Choices, HooksSkipped)
	}
	question.Notice = "To commit, this repository runs " + strings.Join(names, " and ") +
		". That can run code which the agent wrote, and there is no sandbox to hold it, so it would have all your rights."
	return question
}

// execute runs a script at the top of the work tree, as an agent's own git commit would run. It gives what to tell if that fails.
func (c *commit) execute(ctx context.Context, what, script string) (*Committed, error) {
	request := sandbox.Request{
		Session: c.session, Call: message.Call{ID: rand.Text(), Name: "bash", Arguments: `{"command":"git commit"}`},
		Effect:    c.service.Shell.Effect(ctx, c.session, agent.Effect{Command: "cd " + quoted(c.Top) + " || exit; " + script}),
		Admission: agent.Admission{Reach: agent.Reach{Git: [][]string{{"commit"}}}, Access: agent.Access{Outside: c.Hooks == HooksOutside}},
	}
	if !request.Effect.Confined && !request.Admission.Access.Outside {
		return nil, fault.New(fault.Refused, "The sandbox was turned off meanwhile.").Fix("Commit again.")
	}
	process, err := c.service.Shell.Start(ctx, shell.Command{Request: request, Keep: mostOutput})
	if err != nil {
		return nil, fault.New(fault.Failed, "%s could not start: %v.", what, err)
	}
	ended := process.Await(ctx, hookTimeout)
	if process.Kill(); ended && process.ExitCode() == 0 {
		return nil, nil
	}
	output, _, _ := strings.Cut(process.TakeOutput(), "[Sandbox: ") // What follows is for a model.
	stop := &Committed{Notice: what + " failed", Output: strings.TrimSpace(output)}
	if !ended {
		stop.Notice = fmt.Sprintf("%s was ended after %v minutes", what, hookTimeout.Minutes())
	}
	if process.Confined() {
		stop.Notice, stop.Choices = stop.Notice+" in the sandbox", []string{HooksOutside}
	}
	return stop, context.Cause(ctx)
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (c *commit) withIndex(script string) string {
	return "export GIT_INDEX_FILE=" + quoted(c.index) + "; " + script
}

// stageFiltered adds files whose filter has to run: without it, one that should be encrypted would be stored as it is.
func (c *commit) stageFiltered(ctx context.Context, paths string) (*Committed, error) {
	if err := os.WriteFile(c.messageFile, []byte(paths), 0o600); err != nil {
		return nil, err
	}
	// In the sandbox, git is shown a stand-in for a key file.
	if i := slices.IndexFunc(c.Files, func(file Chosen) bool { return file.Key }); i >= 0 && c.Hooks != HooksOutside {
		return &Committed{Choices: []string{HooksOutside}, Notice: "This repository's filter has to run, and the sandbox hides " + c.Files[i].Path + " from it."}, nil
	}
	stop, err := c.execute(ctx, "The repository's filter", c.withIndex("git update-index --add --replace -z --stdin <"+quoted(c.messageFile)))
	if stop != nil {
		stop.Notice += ", so nothing was committed."
	}
	if stop != nil || err != nil {
		return stop, err
	}
	return nil, c.checkRepository(ctx)
}

// runHooks runs those that come before the commit. They may refuse it, or change its message, but not its files.
func (c *commit) runHooks(ctx context.Context, hooks []string) (*Committed, error) {
	if len(hooks) == 0 {
		return nil, nil
	}
	tree, err := c.inIndex(ctx, "", "write-tree")
	if err == nil {
		err = os.WriteFile(c.messageFile, []byte(strings.TrimSpace(c.Message)+"\n"), 0o600)
	}
	arguments := map[string]string{"pre-commit": "", "prepare-commit-msg": quoted(c.messageFile) + " message", "commit-msg": quoted(c.messageFile)}
	for _, name := range hooks {
		var stop *Committed
		if given, before := arguments[name]; before && err == nil {
			stop, err = c.execute(ctx, "The repository's "+name+" hook", c.withIndex(runHook+name+" "+given))
		}
		if stop != nil {
			stop.Notice += ", so nothing was committed. A hook is a check that the project runs on each commit: mend what it names, and commit again."
			stop.Choices = append(stop.Choices, HooksSkipped)
			return stop, err
		}
	}
	if err == nil {
		err = c.checkRepository(ctx)
	}
	if err != nil {
		return nil, err
	}
	changed, err := c.inIndex(ctx, "", "diff", "--cached", "--name-only", "-z", tree)
	if changed != "" || err != nil {
		return &Committed{Choices: []string{HooksSkipped}, Output: strings.Join(git.Fields(changed), "\n"),
			Notice: "A hook changed these files, as a formatter does, so nothing was committed. Look at the changes again, and commit."}, err
	}
	text, err := readDisk(c.Own, filepath.Base(c.messageFile), largestHashed)
	c.Message = string(text)
	return nil, err
}

// finish runs what comes after the commit, and can no longer undo it.
func (c *commit) finish(ctx context.Context, hooks []string, filtered bool, result *Committed) {
	if filtered { // Without its filter, git could not tell that a file is as it was committed.
		_, _ = c.execute(ctx, "git", "git update-index -q --refresh") // The person's next git status does the same.
	}
	if slices.Contains(hooks, "post-commit") {
		if stop, err := c.execute(ctx, "its post-commit hook", runHook+"post-commit"); stop != nil {
			result.Notice, result.Output = "It is committed, but "+stop.Notice+".", stop.Output
		} else if err != nil {
			result.Notice = "It is committed, but " + err.Error()
		}
	}
}
