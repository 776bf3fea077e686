package git

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"sidepocket/backend/base/proctree"
)

// reading lists the verbs that change nothing and end by themselves. A tether would take longer than they do.
var reading = strings.Fields("rev-parse config status ls-files merge-base diff-index diff-tree for-each-ref show-ref check-attr check-ignore cat-file var")

func runBriefly(ctx context.Context, cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	return cmd.Wait()
}

func runTethered(ctx context.Context, cmd *exec.Cmd) error {
	tree, err := proctree.Start(cmd)
	if err != nil {
		return err
	}
	defer tree.Destroy()
	// Asked to end, git takes its locks away.
	defer context.AfterFunc(ctx, func() { tree.Signal("SIGTERM"); time.AfterFunc(cmd.WaitDelay, tree.Destroy) })()
	return cmd.Wait()
}

// runToEnd gives git files in place of pipes, which would break with the app.
func runToEnd(ctx context.Context, cmd *exec.Cmd) error {
	var files [2]*os.File
	for i := range files {
		file, err := os.CreateTemp("", "sidepocket-git-")
		if err != nil {
			return err
		}
		if files[i] = file; os.Remove(file.Name()) != nil { // Windows removes no open file.
			defer os.Remove(file.Name())
		}
		defer file.Close()
	}
	input, output, complaint := files[0], files[1], cmd.Stderr
	if cmd.Stdin != nil {
		_, err := io.Copy(input, cmd.Stdin)
		if _, unwound := input.Seek(0, io.SeekStart); err != nil || unwound != nil {
			return errors.Join(err, unwound)
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, output
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		_, _ = io.Copy(complaint, io.NewSectionReader(output, 0, 1<<30)) // The exit code tells enough.
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-8000):]
	return len(p), nil
}
