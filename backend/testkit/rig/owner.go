package rig

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"sidepocket/backend/testkit"
)

// OwnerPID is the process that answers on the data folder's socket, or 0.
func (r *Rig) OwnerPID() int {
	// Through a descriptor, since a test's folder can have too long a path for a socket.
	dir, err := os.Open(r.Data)
	if err != nil {
		return 0
	}
	defer dir.Close()
	return peerOf(dir, "sidepocket.sock")
}

// KillOwner sends SIGKILL to the process that owns the rig's data folder, and reports whether there was one.
func (r *Rig) KillOwner() bool {
	pid := r.OwnerPID()
	if pid == 0 || syscall.Kill(pid, syscall.SIGKILL) != nil {
		return false
	}
	testkit.Eventually(r.t, "the killed owner to go", func() bool { return r.OwnerPID() != pid })
	return true
}

// Free reports whether no process holds the data folder's lock.
func (r *Rig) Free() bool {
	lock := flock.New(filepath.Join(r.Data, "sidepocket.lock"))
	defer lock.Close()
	return testkit.Must(lock.TryLock())(r.t)
}
