package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"sidepocket/backend/fault"
)

// MaxConfigBytes is the largest file that Read accepts.
const MaxConfigBytes = 8 << 20

// Read returns the text of a file that people edit, with LF line ends. A missing file gives fs.ErrNotExist.
func Read(path string) (string, error) {
	data, err := readLimited(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", err
	case err != nil:
		return "", fault.New(fault.Invalid, "%s cannot be read: %v.", path, err).Fix("Check that it is a file that you may read.")
	case len(data) > MaxConfigBytes:
		return "", fault.New(fault.Invalid, "%s is larger than %d MB.", path, MaxConfigBytes>>20).Fix("Make it smaller.")
	}
	text, _, err := Decode(data)
	if err != nil {
		return "", fault.New(fault.Invalid, "%s is not a text file.", path).Fix("Save it as UTF-8.")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

func readLimited(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not an ordinary file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxConfigBytes+1))
}
