package js

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dop251/goja"
	"github.com/shirou/gopsutil/v4/disk"

	"sidepocket/backend/base/lists"
)

// fileCall holds the arguments of any file operation.
type fileCall struct {
	Path, To, Flag   string
	Mode             fs.FileMode
	Recursive, Force bool
	FD, Length       int64
	Position         *int64
	Atime, Mtime     int64
	data             []byte
}

// files runs node:fs's operations, on or off the loop.
type files struct {
	// open holds an *os.File by descriptor.
	open sync.Map
}

func (r *Runtime) fsNatives() natives {
	f := &files{}
	r.atClose(func() {
		for _, file := range f.open.Range {
			_ = file.(*os.File).Close()
		}
	})
	return natives{"run": func(later bool, operation string, arguments goja.Value, data []byte) goja.Value {
		c := fileCall{data: bytes.Clone(data)}
		r.check(FromJS(r.vm, arguments, &c))
		work := func() (func() goja.Value, error) {
			result, err := f.run(operation, c)
			return func() goja.Value {
				if data, isBytes := result.([]byte); isBytes {
					return r.vm.ToValue(r.vm.NewArrayBuffer(data))
				}
				return ToJS(r.vm, result)
			}, err
		}
		if later {
			return r.promise(work)
		}
		value, err := work()
		r.check(err)
		return value()
	}}
}

func (f *files) run(operation string, c fileCall) (any, error) {
	switch operation {
	case "readFile":
		return readFile(c.Path)
	case "writeFile":
		return nil, writeFile(c, bytes.NewReader(c.data))
	case "copyFile":
		return nil, copyFile(c)
	case "stat":
		return describeFile(os.Stat(c.Path))
	case "lstat":
		return describeFile(os.Lstat(c.Path))
	case "statfs":
		return statfs(c.Path)
	case "readdir":
		return readDir(c.Path)
	case "mkdir":
		if c.Recursive {
			return nil, os.MkdirAll(c.Path, c.Mode)
		}
		return nil, os.Mkdir(c.Path, c.Mode)
	case "rm", "rmdir", "unlink":
		return nil, remove(operation, c)
	case "rename":
		return nil, os.Rename(c.Path, c.To)
	case "symlink":
		return nil, os.Symlink(c.Path, c.To)
	case "readlink":
		return os.Readlink(c.Path)
	case "realpath":
		return filepath.EvalSymlinks(c.Path)
	case "chmod":
		return nil, os.Chmod(c.Path, c.Mode)
	case "utimes":
		return nil, os.Chtimes(c.Path, time.UnixMilli(c.Atime), time.UnixMilli(c.Mtime))
	case "access":
		return nil, access(c.Path, uint32(c.Mode))
	case "open":
		file, err := openFile(c)
		if err != nil {
			return nil, err
		}
		f.open.Store(int64(file.Fd()), file)
		return file.Fd(), nil
	}
	return f.runOnOpen(operation, c)
}

func (f *files) runOnOpen(operation string, c fileCall) (any, error) {
	held, isOpen := f.open.Load(c.FD)
	if !isOpen {
		return nil, fs.ErrClosed
	}
	file := held.(*os.File)
	switch operation {
	case "read":
		var from io.Reader = file
		if c.Position != nil {
			from = io.NewSectionReader(file, *c.Position, c.Length)
		}
		return io.ReadAll(io.LimitReader(from, min(c.Length, maxBytes)))
	case "write":
		if c.Position != nil {
			return file.WriteAt(c.data, *c.Position)
		}
		return file.Write(c.data)
	case "fstat":
		return describeFile(file.Stat())
	case "fsync":
		return nil, file.Sync()
	}
	f.open.Delete(c.FD)
	return nil, file.Close()
}

// openFile refuses pipes and devices, whose reads and writes nothing could interrupt.
func openFile(c fileCall) (*os.File, error) {
	flags, known := map[string]int{
		"r": os.O_RDONLY, "r+": os.O_RDWR, "w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC, "w+": os.O_RDWR | os.O_CREATE | os.O_TRUNC,
		"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND, "a+": os.O_RDWR | os.O_CREATE | os.O_APPEND,
	}[strings.Replace(c.Flag, "x", "", 1)]
	if !known {
		return nil, fmt.Errorf("the flag %q is not known", c.Flag)
	}
	if strings.Contains(c.Flag, "x") {
		flags |= os.O_EXCL
	}
	if info, err := os.Stat(c.Path); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 && c.Path != os.DevNull {
		return nil, errors.New("extensions cannot open pipes and devices")
	}
	return os.OpenFile(c.Path, flags, c.Mode)
}

func readFile(path string) ([]byte, error) {
	file, err := openFile(fileCall{Path: path, Flag: "r"})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, errTooLarge
	}
	return io.ReadAll(io.LimitReader(file, maxBytes))
}

func writeFile(c fileCall, from io.Reader) error {
	file, err := openFile(c)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Close())
}

func copyFile(c fileCall) error {
	from, err := openFile(fileCall{Path: c.Path, Flag: "r"})
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return syscall.EISDIR
	}
	if target, err := os.Stat(c.To); err == nil && os.SameFile(info, target) {
		return nil
	}
	return writeFile(fileCall{Path: c.To, Flag: c.Flag, Mode: info.Mode().Perm()}, from)
}

func remove(operation string, c fileCall) error {
	info, err := os.Lstat(c.Path)
	switch {
	case c.Force && errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case c.Recursive:
		return os.RemoveAll(c.Path)
	case info.IsDir() && operation != "rmdir":
		return syscall.EISDIR
	case !info.IsDir() && operation == "rmdir":
		return syscall.ENOTDIR
	}
	return os.Remove(c.Path)
}

// kind is the type part of a Unix mode.
func kind(mode fs.FileMode) uint32 {
	return map[fs.FileMode]uint32{0: 0o100000, fs.ModeDir: 0o040000, fs.ModeSymlink: 0o120000, fs.ModeNamedPipe: 0o010000, fs.ModeSocket: 0o140000}[mode.Type()]
}

func describeFile(info fs.FileInfo, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return map[string]any{"size": info.Size(), "mode": kind(info.Mode()) | uint32(info.Mode().Perm()), "mtimeMs": float64(info.ModTime().UnixMicro()) / 1000}, nil
}

// statfs counts in blocks of one size on every system.
func statfs(path string) (any, error) {
	const size = 4096
	usage, err := disk.Usage(path)
	if err != nil {
		return nil, err
	}
	return map[string]uint64{
		"type": 0, "bsize": size, "blocks": usage.Total / size, "bfree": (usage.Total - usage.Used) / size, "bavail": usage.Free / size,
		"files": usage.InodesTotal, "ffree": usage.InodesFree,
	}, nil
}

func readDir(path string) (any, error) {
	entries, err := os.ReadDir(path)
	return lists.Map(entries, func(entry os.DirEntry) [2]any { return [2]any{entry.Name(), kind(entry.Type())} }), err
}
