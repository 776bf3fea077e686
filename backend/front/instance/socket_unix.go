//go:build unix

package instance

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	// addressName is the socket.
	addressName = "sidepocket.sock"
	// maxSocketPath is below every system's limit on a socket's address.
	maxSocketPath = 100
)

type connection = net.Conn

func listen(dir string) (listener, error) {
	path := filepath.Join(dir, addressName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	socket, err := atSocket(dir, net.Listen)
	if err != nil {
		return nil, err
	}
	return socket, os.Chmod(path, 0o600)
}

// Dial connects to dir's owner.
func Dial(dir string) (net.Conn, error) { return atSocket(dir, net.Dial) }

// atSocket calls use with an address for dir's socket. A folder with a long path is reached through a short link.
func atSocket[T any](dir string, use func(network, address string) (T, error)) (none T, err error) {
	if len(filepath.Join(dir, addressName)) > maxSocketPath {
		scratch, err := os.MkdirTemp("", "sp")
		if err != nil {
			return none, err
		}
		defer os.RemoveAll(scratch)
		link := filepath.Join(scratch, "d")
		if err := os.Symlink(dir, link); err != nil {
			return none, err
		}
		dir = link
	}
	return use("unix", filepath.Join(dir, addressName))
}
