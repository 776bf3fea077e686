package instance

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"sidepocket/backend/base/fault"
)

// ErrNoOwner reports that no process took the request, so it is safe to send it again.
var ErrNoOwner = errors.New("no process owns the data folder")

// ErrLost is within the error for an owner that ended without an exit status.
var ErrLost = errors.New("the owner has gone")

// Forward has dir's owner carry out the request with those streams and this process's standard error, and returns the exit status.
func Forward(dir string, request Request, input io.Reader, output io.Writer) (int, error) {
	conn, err := Dial(dir)
	if err != nil {
		return 0, ErrNoOwner
	}
	defer conn.Close()
	stdin := int(os.Stdin.Fd())
	request.CanPrompt, request.OutputIsTerminal = term.IsTerminal(stdin), term.IsTerminal(int(os.Stdout.Fd()))
	w := newWire(conn)
	var first frame
	if w.send(request) != nil || w.decoder.Decode(&first) != nil {
		return 0, ErrNoOwner
	}
	defer relayInterrupt(w)()

	lines := bufio.NewReader(input)
	for {
		var received frame
		if err := w.decoder.Decode(&received); err != nil {
			return 0, fault.New(fault.Failed, "The Sidepocket process that owns %s ended in the middle of this command.", dir).
				Fix("Run `sidepocket resume` to finish any work that it had accepted.").Wrap(ErrLost)
		}
		switch {
		case received.Exit != nil:
			return *received.Exit, nil
		case received.Read != "":
			// Ctrl+C at a secret prompt would otherwise leave the terminal without echo.
			if state, err := term.GetState(stdin); err == nil && received.Read == Secret {
				defer term.Restore(stdin, state) //nolint:errcheck // There is nothing more to try.
			}
			go func() {
				data := append([]byte{}, read(lines, received.Read)...)
				_ = w.send(frame{Input: &data}) // A lost owner shows at the next Decode.
			}()
		case received.Stdout != nil:
			if _, err := output.Write(received.Stdout); err != nil {
				return 0, fault.New(fault.Failed, "The output cannot be written: %v.", err).Fix("Send it somewhere else.")
			}
		default:
			_, _ = os.Stderr.Write(received.Stderr) // There is nowhere else to report it.
		}
	}
}

// read treats an error as the end of input.
func read(lines *bufio.Reader, how Input) (data []byte) {
	switch how {
	case Secret:
		data, _ = term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(os.Stderr)
	case Line:
		data, _ = lines.ReadBytes('\n')
	case Chunk:
		data = make([]byte, 32<<10)
		count, _ := lines.Read(data)
		data = data[:count]
	default:
		data, _ = io.ReadAll(io.LimitReader(lines, maxInput))
	}
	return data
}

// relayInterrupt passes the first Ctrl+C on to the owner. A second one ends this process.
func relayInterrupt(w *wire) (stop func()) {
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case <-signals:
			_ = w.send(frame{Interrupt: true}) // A lost owner shows at the next Decode.
		case <-done:
		}
	}()
	return func() { close(done) }
}
