package instance

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func own(t *testing.T, dir string) *Owner {
	owner := testkit.Must(Own(dir))(t)
	t.Cleanup(owner.Close)
	return owner
}

// call plays another process, up to the owner's acceptance.
func call(t *testing.T, handle func(context.Context, *Caller) int) (*wire, io.Closer) {
	dir := t.TempDir()
	own(t, dir).Serve(handle, func() {})
	conn := testkit.Must(Dial(dir))(t)
	t.Cleanup(func() { _ = conn.Close() })
	w := newWire(conn)
	testkit.Check(t, w.send(Request{}))
	testkit.Equal(t, next(t, w), frame{Accepted: true})
	return w, conn
}

func next(t *testing.T, w *wire) (received frame) {
	testkit.Check(t, w.decoder.Decode(&received))
	return received
}

func TestAFolderHasOneOwnerUntilItsLastUserLeaves(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 30)) // Too long for a socket's address.
	testkit.WriteFile(t, dir, addressName, "left by a crash")
	owner, released := own(t, dir), 0
	owner.Serve(func(_ context.Context, caller *Caller) int { return len(caller.Args) }, func() { released++ })
	testkit.Equal(t, owner.Enter(), true)

	testkit.Equal(t, testkit.Must(Forward(dir, Request{Args: []string{"a", "b"}}, nil, nil))(t), 2)
	_, err := Own(dir)
	testkit.Equal(t, err, ErrOwned)

	owner.Leave()
	owner.Wait()
	testkit.Equal(t, released, 1)
	testkit.Equal(t, owner.Enter(), false)
	_, err = Forward(dir, Request{}, nil, nil)
	testkit.Equal(t, err, ErrNoOwner)
	own(t, dir)
}

func TestCtrlCIsToldFromACallerThatIsGone(t *testing.T) {
	interrupted := make(chan bool, 1)
	handle := func(ctx context.Context, caller *Caller) int {
		_, _ = io.WriteString(caller.Stderr, "Password: ")
		_, err := caller.Read(ctx, Secret)
		interrupted <- errors.Is(err, ErrInterrupted)
		return 130
	}
	w, _ := call(t, handle)
	testkit.Equal(t, string(next(t, w).Stderr), "Password: ")
	testkit.Equal(t, next(t, w).Read, Secret)
	testkit.Check(t, w.send(frame{Interrupt: true}))
	testkit.Equal(t, <-interrupted, true)
	testkit.Equal(t, *next(t, w).Exit, 130)

	_, conn := call(t, handle)
	testkit.Check(t, conn.Close())
	testkit.Equal(t, <-interrupted, false)
}
