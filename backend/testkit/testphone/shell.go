package testphone

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// prelude defines Android's commands as shell functions, which send their arguments to this process on descriptor 3
// and hear on descriptor 4 when their output is in its files. So they need no program of their own.
// rm and cat are among them, and reach only the phone's imaginary files.
const prelude = `__android() {
	typeset code out err
	print -rN -- "$#" "$@" >&3
	read -r code out err <&4 || exit 1
	[[ $out = 0 ]] || "$__cat" "$__files/out"
	[[ $err = 0 ]] || "$__cat" "$__files/err" >&2
	return "$code"
}
for __name in am cat cmd date dumpsys getprop ime input logcat pidof pm rm screencap settings uiautomator wm; do
	eval "$__name() { __android $__name \"\$@\"; }"
done
app_process() { __android app_process "$CLASSPATH" "$@"; }
`

// result is how a command ended.
type result struct {
	stdout, stderr string
	status         byte
}

// newScratch makes the shell's folder, with the only real programs that it can find in bin.
func newScratch(t testing.TB) string {
	t.Helper()
	scratch := t.TempDir()
	testkit.Check(t, os.Mkdir(filepath.Join(scratch, "bin"), 0o755))
	for _, tool := range []string{"grep", "head", "tail", "tr", "wc"} {
		testkit.Check(t, os.Symlink(testkit.Must(exec.LookPath(tool))(t), filepath.Join(scratch, "bin", tool)))
	}
	testkit.Check(t, os.Symlink(testkit.Must(exec.LookPath("cat"))(t), filepath.Join(scratch, "cat")))
	return scratch
}

// shell runs one command line.
func (p *Phone) shell(ctx context.Context, line string) result {
	// A phone with a real one's delays is being measured, and keeps its shell.
	if read(p, func() bool { return p.latency == Latency{} }) {
		if ended, ran := p.runPlain(ctx, line); ran {
			return ended
		}
	}
	ended, err := p.runShell(ctx, line)
	if err != nil {
		return result{stderr: "testphone: " + err.Error(), status: 126}
	}
	return ended
}

func (p *Phone) runShell(ctx context.Context, line string) (_ result, err error) {
	files, err := os.MkdirTemp(p.scratch, "run")
	if err != nil {
		return result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(files)) }()
	requests, theirRequests, err := os.Pipe()
	if err != nil {
		return result{}, err
	}
	theirReplies, replies, err := os.Pipe()
	if err != nil {
		return result{}, errors.Join(err, requests.Close(), theirRequests.Close())
	}

	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, "mksh", "-c", prelude+line)
	command.Env = []string{
		"PATH=" + filepath.Join(p.scratch, "bin"), "HOME=" + files, "TMPDIR=" + files,
		"__files=" + files, "__cat=" + filepath.Join(p.scratch, "cat"),
	}
	command.Dir, command.Stdout, command.Stderr = files, &stdout, &stderr
	command.ExtraFiles = []*os.File{theirRequests, theirReplies}
	err = errors.Join(command.Start(), theirRequests.Close(), theirReplies.Close())
	if err == nil {
		err = p.answerShell(ctx, bufio.NewReader(requests), replies, files)
	}
	err = errors.Join(err, requests.Close(), replies.Close())
	if command.Process == nil {
		return result{}, err
	}
	_ = command.Wait() // The exit status is part of the result.
	return result{stdout.String(), stderr.String(), byte(command.ProcessState.ExitCode())}, err
}

// answerShell serves the shell's calls until it ends.
func (p *Phone) answerShell(ctx context.Context, requests *bufio.Reader, replies io.Writer, files string) error {
	for {
		word, err := requests.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		count, err := strconv.Atoi(strings.TrimSuffix(word, "\x00"))
		if err != nil {
			return err
		}
		arguments := make([]string, count)
		for i := range arguments {
			if word, err = requests.ReadString(0); err != nil {
				return err
			}
			arguments[i] = strings.TrimSuffix(word, "\x00")
		}
		ended := p.command(ctx, arguments[0], arguments[1:])
		for name, content := range map[string]string{"out": ended.stdout, "err": ended.stderr} {
			if content == "" {
				continue
			}
			if err := os.WriteFile(filepath.Join(files, name), []byte(content), 0o600); err != nil {
				return err
			}
		}
		if _, err := fmt.Fprintln(replies, ended.status, len(ended.stdout), len(ended.stderr)); err != nil {
			return err
		}
	}
}
