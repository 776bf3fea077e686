package folder

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// Patiently tries a change to a file again for about a second while another program has it open.
// On Windows that stops a rename or a removal, and a virus scanner or the indexer opens every new file.
func Patiently(change func() error) error { return retry(isHeld, change) }

// Rename is os.Rename, done Patiently.
func Rename(from, to string) error {
	return Patiently(func() error { return os.Rename(from, to) })
}

func isHeld(err error) bool {
	const accessDenied, sharingViolation = 5, 32
	number, _ := errors.AsType[syscall.Errno](err)
	return onWindows && (number == accessDenied || number == sharingViolation)
}

func retry(passing func(error) bool, change func() error) error {
	err := change()
	for pause := time.Millisecond; passing(err) && pause < time.Second; pause *= 2 {
		time.Sleep(pause)
		err = change()
	}
	return err
}
