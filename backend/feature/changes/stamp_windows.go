package changes

import (
	"io/fs"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileFacts is what Windows tells only of an open file.
type fileFacts struct {
	windows.ByHandleFileInformation
	changed windows.Filetime
}

// factsOf asks for no access to the content, so it disturbs no program that has the file open, and wakes no virus scanner.
func factsOf(path string) (facts fileFacts, err error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return facts, err
	}
	file, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE,
		nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return facts, err
	}
	defer windows.CloseHandle(file) //nolint:errcheck // It was only read.
	// FILE_BASIC_INFO
	var basic struct {
		_, _, _, changed windows.Filetime
		_                uint64
	}
	if err := windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))); err != nil {
		return facts, err
	}
	facts.changed = basic.changed
	err = windows.GetFileInformationByHandle(file, &facts.ByHandleFileInformation)
	return facts, err
}

// stampOf includes the change time, which moves when a program sets the modification time back. FAT has none.
// A listing lacks it, and its size and times lag behind a file that is open.
func stampOf(path string, info fs.FileInfo) stamp {
	facts, err := factsOf(path)
	if err != nil {
		return stamp{info.Size(), info.ModTime().UnixNano(), info.ModTime().UnixNano(), 0}
	}
	if facts.changed == (windows.Filetime{}) {
		facts.changed = facts.LastWriteTime
	}
	join := func(high, low uint32) int64 { return int64(high)<<32 | int64(low) }
	return stamp{join(facts.FileSizeHigh, facts.FileSizeLow), facts.LastWriteTime.Nanoseconds(), facts.changed.Nanoseconds(), join(facts.FileIndexHigh, facts.FileIndexLow)}
}

func hasOtherNames(path string, _ fs.FileInfo) bool {
	facts, err := factsOf(path)
	return err == nil && facts.NumberOfLinks > 1
}

// bornAt is when a file was made.
func bornAt(path string, s stamp) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Unix(0, s.modified)
	}
	data, _ := info.Sys().(*syscall.Win32FileAttributeData)
	return time.Unix(0, data.CreationTime.Nanoseconds())
}
