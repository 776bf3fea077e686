// Package logfile keeps a log within a size: a full one becomes NAME.old, in place of the one before.
package logfile

import (
	"os"
	"sync"
)

// Limit is the size at which a log is set aside.
const Limit = 5 << 20

// Append opens a log for a writer that cannot start a new one itself, such as another process.
func Append(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() >= Limit {
		_ = os.Rename(path, path+".old") // A log that cannot be moved just grows.
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// Writer is a log that sets itself aside while it is open.
type Writer struct {
	path string

	mu     sync.Mutex // guards the rest
	file   *os.File
	room   int64
	closed bool
}

// Open opens or creates a log.
func Open(path string) (*Writer, error) {
	w := &Writer{path: path}
	return w, w.open()
}

func (w *Writer) open() (err error) {
	if w.file, err = Append(w.path); err != nil {
		return err
	}
	info, err := w.file.Stat()
	if w.room = Limit; err == nil && info.Size() < Limit {
		w.room -= info.Size()
	}
	return nil
}

func (w *Writer) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.room <= 0 && !w.closed {
		_ = w.file.Close() // Windows cannot move an open file.
		if err := w.open(); err != nil {
			return 0, err
		}
	}
	w.room -= int64(len(line))
	return w.file.Write(line)
}

// Close closes the log.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return w.file.Close()
}
