package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/proctree"
)

// Repo is a work tree. Git runs in its Top with the person's identity, signing and LFS, and with no network.
// It holds the settings as they were at Open, so open one for each job.
type Repo struct {
	// Top is the work tree, Own its git folder, and Common the one that it shares with the repository's other work trees.
	Top, Own, Common string
	// Trusted lets hooks and filters run, unconfined. They may run files that the agent wrote, so set it only when a person has agreed to Hooks and Filters.
	Trusted bool
	env     []string
	config  []setting
}

// Call is what a run may have besides its arguments.
type Call struct {
	Stdin  io.Reader
	Stdout io.Writer
	// Env is added, as for GIT_INDEX_FILE.
	Env []string
	// Unfiltered takes files as they are where a filter is held back. Without it, a verb that stores files fails there.
	Unfiltered bool
	// Finish lets git go on when the app is killed or the context ends, so that it leaves no lock and no work tree half changed.
	// Its output is dropped.
	Finish bool
}

// Open finds the repository that holds dir. It is a NotFound fault if there is none, or no git. A nil env is the app's own.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	top := folder.Lineage(folder.Resolve("", dir))[0]
	if !folder.Exists(filepath.Join(top, ".git")) {
		return nil, fault.New(fault.NotFound, "%s is not in a git repository.", dir).Fix("Run git init there.")
	}
	if program(top) == "" {
		return nil, fault.New(fault.NotFound, "Git is not installed.").Fix("Install it, and try again.")
	}
	r := &Repo{Top: top, env: environment(env, top)}
	// Git finds the folder itself this once, and so refuses one that belongs to another user.
	found, err := r.Output(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	own, common, _ := strings.Cut(found, "\n")
	if !filepath.IsAbs(own) { // An older git prints the option, and takes no settings from variables.
		return nil, fault.New(fault.Refused, "This git is older than 2.31.").Fix("Update git.")
	}
	r.Own, r.Common = folder.Resolve("", own), folder.Resolve("", common)
	r.config, err = r.settings(ctx)
	return r, err
}

// Output runs git, and gives what it printed less the last line end, also when it fails.
func (r *Repo) Output(ctx context.Context, arguments ...string) (string, error) {
	return r.OutputOf(ctx, Call{}, arguments...)
}

// OutputOf is Output for a call with input or variables.
func (r *Repo) OutputOf(ctx context.Context, call Call, arguments ...string) (string, error) {
	var output strings.Builder
	call.Stdout = &output
	err := r.Run(ctx, call, arguments...)
	return strings.TrimSuffix(output.String(), "\n"), err
}

// Run runs git, whose verb must be the first argument. Paths are literal. A failure is a fault in git's words: see ExitCode.
func (r *Repo) Run(ctx context.Context, call Call, arguments ...string) error {
	verb := arguments[0]
	settings, err := r.overrides(ctx, verb, call.Unfiltered)
	if err != nil {
		return err
	}
	command, run := proctree.Command, runTethered
	if call.Finish {
		command, run = proctree.Untethered, runToEnd
	} else if !r.Trusted && slices.Contains(reading, verb) {
		command, run = proctree.Untethered, runBriefly
	}
	cmd := command(program(r.Top), slices.Concat([]string{"--no-pager", verb}, harmless[verb], arguments[1:])...)
	cmd.Dir, cmd.Env = r.Top, slices.Concat(r.env, call.Env, []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))})
	if r.Own != "" {
		cmd.Env = append(cmd.Env, "GIT_DIR="+r.Own, "GIT_WORK_TREE="+r.Top)
	}
	if verb != "commit" && verb != "check-ignore" { // Hooks would inherit it, and check-ignore refuses it.
		cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1")
	}
	for i, s := range settings {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	var complaint tail
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = call.Stdin, call.Stdout, &complaint, 5*time.Second
	if err = context.Cause(ctx); err == nil {
		err = run(ctx, cmd)
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return cmp.Or(context.Cause(ctx), error(fault.New(fault.Failed, "git %s failed: %s", verb, cmp.Or(string(bytes.TrimSpace(complaint)), err.Error())).Wrap(err)))
}

// ExitCode gives the code with which git ended: 0 for no error, and -1 if it did not end by itself.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// Fields splits output in which each record ends in a zero byte.
func Fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
