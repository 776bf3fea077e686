// Package git works on a repository with no sandbox, and so runs no program that the repository names, unless a person has agreed.
// Reader is for quick looks that may fail, and Repo for the rest.
package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/proctree"
)

// Timeout bounds each run. What was read until then counts.
const Timeout = 5 * time.Second

// Reader must be given only plumbing that reads objects, which reaches no filter, diff program, pager or hook.
type Reader struct {
	// Top is the work tree. Untrusted is a folder that commands may write.
	Top, Untrusted string
	// Failed is set once git has.
	Failed bool
	// personal lets git read the person's own settings, and blank lists those that are emptied.
	personal bool
	blank    []string
	// objects takes the place of the repository's folder of objects, and limit that of Timeout.
	objects string
	limit   time.Duration
}

// Run gives git lines of input, and hands its output to read.
func (g *Reader) Run(ctx context.Context, input []string, read func(*bufio.Reader), arguments ...string) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(g.limit, Timeout))
	defer cancel()
	cmd := proctree.Command(program(g.Untrusted), append([]string{
		"--no-pager", "--git-dir", filepath.Join(g.Top, ".git"), "--work-tree", g.Top, "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}, arguments...)...)
	// A partial clone would fetch what it lacks. An older git knows only the list of protocols, which no config can widen.
	cmd.Dir, cmd.Env = g.Top, []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0"}
	if home, _ := os.UserHomeDir(); g.personal { // Without one there are no settings.
		cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CONFIG_HOME="+os.Getenv("XDG_CONFIG_HOME"))
	} else {
		cmd.Env = append(cmd.Env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null") // Git for Windows takes this too, and refuses NUL.
	}
	cmd.Env = append(cmd.Env, fmt.Sprint("GIT_CONFIG_COUNT=", len(g.blank)))
	for i, key := range g.blank {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	if g.objects != "" {
		cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+g.objects)
	}
	if len(input) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	output, err := cmd.StdoutPipe()
	var tree *proctree.Tree
	if err == nil {
		tree, err = proctree.Start(cmd)
	}
	if err == nil {
		stop := context.AfterFunc(ctx, tree.Destroy)
		read(bufio.NewReader(output))
		_, err = io.Copy(io.Discard, output)
		if err = errors.Join(err, cmd.Wait()); stop() {
			tree.Destroy()
		}
	}
	// What runs out of time would do so again.
	g.Failed = g.Failed || (err != nil && ctx.Err() == nil)
}

// Records is Run for output in which each record ends in one byte.
func (g *Reader) Records(ctx context.Context, input []string, end byte, each func(string), arguments ...string) {
	g.Run(ctx, input, func(output *bufio.Reader) {
		for record, err := output.ReadString(end); err == nil; record, err = output.ReadString(end) {
			each(record[:len(record)-1])
		}
	}, arguments...)
}

// Lines is Run for output in lines.
func (g *Reader) Lines(ctx context.Context, input []string, arguments ...string) (lines []string) {
	g.Records(ctx, input, '\n', func(line string) { lines = append(lines, line) }, arguments...)
	return lines
}

// Status gives the lines of a short status of Untrusted, the branch first, or none if that cannot be done safely. Filters are turned off for it.
func (g *Reader) Status(ctx context.Context) []string {
	g.personal = true // They say what is ignored, and how lines end.
	listed := false
	g.Records(ctx, nil, 0, func(key string) {
		if listed = true; strings.HasPrefix(key, "filter.") {
			g.blank = append(g.blank, key)
		}
	}, "config", "--list", "--name-only", "-z")
	// Before 2.31 git takes no settings from variables.
	if !listed || g.Failed || (g.blank != nil && !slices.Equal(g.Lines(ctx, nil, "config", "--get", g.blank[0]), []string{""})) {
		return nil
	}
	return g.Lines(ctx, nil, "-c", "core.quotePath=false", "--literal-pathspecs", "status", "--porcelain", "--branch", "--ignore-submodules", "--", g.Untrusted)
}
