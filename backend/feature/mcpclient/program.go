package mcpclient

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/proctree"
)

const (
	maxMessageBytes = sdk.DefaultMaxLineLength
	// The statuses with which a shell says that it could not start a program.
	notExecutable, notFound = 126, 127
)

// program is a server that speaks over its standard input and output.
type program struct {
	name     string
	tree     *proctree.Tree
	input    io.WriteCloser
	messages *io.PipeReader
	// exited closes when status is known.
	exited   chan struct{}
	status   int
	overflow atomic.Bool
	closing  sync.Once
}

func startProgram(config Config, environment []string, log *tail) (peer, error) {
	cmd := proctree.Command(folder.ExpandHome(os.Getenv, config.Command), config.Args...)
	if cmd.Dir, cmd.Env = folder.ExpandHome(os.Getenv, config.Dir), environment; !filepath.IsAbs(cmd.Dir) {
		cmd.Dir = filepath.Join(folder.ExpandHome(os.Getenv, "~"), cmd.Dir)
	}
	if info, err := os.Stat(cmd.Dir); err != nil || !info.IsDir() {
		return nil, errors.New("its folder does not exist")
	}
	for _, variable := range config.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	output, printed := io.Pipe()
	// WaitDelay, since a child of the program may keep its streams open.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = printed, log, closeGrace
	p := &program{name: config.place(), exited: make(chan struct{})}
	var err error
	if p.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.tree, err = proctree.Start(cmd); err != nil {
		return nil, err
	}
	var sifted *io.PipeWriter
	p.messages, sifted = io.Pipe()
	go func() {
		p.overflow.Store(errors.Is(sift(output, sifted, log), bufio.ErrTooLong))
		_ = errors.Join(sifted.Close(), output.Close()) // Pipes always close.
	}()
	go func() {
		_ = cmd.Wait() // The status says it all.
		p.status = cmd.ProcessState.ExitCode()
		close(p.exited)
		_ = printed.Close()
	}()
	return p, nil
}

// sift passes on the protocol's lines. Many servers also print a banner or their log there, which would end the session.
func sift(output io.Reader, messages, log io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessageBytes)
	// ScanLines alone would search a long line from its start after every read.
	searched := 0
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	for lines.Scan() {
		line, to := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))), log
		if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			to = messages
		}
		if _, err := io.Copy(to, io.MultiReader(bytes.NewReader(line), strings.NewReader("\n"))); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (p *program) transport() sdk.Transport {
	return &sdk.IOTransport{Reader: p.messages, Writer: p.input}
}

func (p *program) explain() *fault.Error {
	switch {
	case p.overflow.Load():
		return tooLarge()
	case !clock.Await(p.exited, closeGrace):
		return nil
	case p.status == notFound || p.status == notExecutable:
		return fault.New(fault.Failed, "The program %s, or one that it needs, was not found or cannot be run.", p.name).
			Fix("Install it, or give its full path in Menu → MCP servers.")
	case p.status < 0:
		return fault.New(fault.Failed, "The server was killed.").Fix("Its output is in Menu → MCP servers.")
	}
	return fault.New(fault.Failed, "The server ended with status %d.", p.status).Fix("Its output is in Menu → MCP servers.")
}

func tooLarge() *fault.Error {
	return fault.New(fault.Failed, "The server sent a message of more than %d MB.", maxMessageBytes>>20).Fix("Ask it for less at a time.")
}

// close follows the protocol's order: the end of input, then SIGTERM, then SIGKILL.
func (p *program) close() {
	p.closing.Do(func() {
		_ = errors.Join(p.input.Close(), p.messages.Close()) // The session may have closed them.
		if !clock.Await(p.exited, closeGrace) {
			p.tree.Signal("SIGTERM")
			clock.Await(p.exited, closeGrace)
		}
		p.tree.Destroy()
		<-p.exited
	})
}
