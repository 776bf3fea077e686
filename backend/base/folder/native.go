package folder

import (
	"cmp"
	"os"
	"regexp"
	"runtime"
	"strings"
)

const onWindows = runtime.GOOS == "windows"

var (
	bashDrive = regexp.MustCompile(`^(?:/proc/cygdrive)?/([A-Za-z])(?:/|$)`)
	// longPrefix comes before an ordinary drive or share.
	longPrefix = regexp.MustCompile(`(?i)^\\\\[?.]\\(?:([a-z]:\\)|unc\\)`)
	// share also matches a device, such as \\.\pipe.
	share = regexp.MustCompile(`^\\[\\?][^\\]*\\?[^\\]*`)
)

// Native spells a path from the root as this system opens it. Only Windows has other spellings.
func Native(path string) string {
	if !onWindows {
		return path
	}
	return windowsPath(path, cmp.Or(os.Getenv("SystemDrive"), "C:"), os.TempDir())
}

// windowsPath reads a path as Git Bash prints and takes it. The rest of its root is Git's own folder, for which drive stands in.
func windowsPath(path, drive, temporary string) string {
	if match := bashDrive.FindStringSubmatch(path); match != nil {
		path = strings.ToUpper(match[1]) + ":/" + path[len(match[0]):]
	} else if path == "/tmp" || strings.HasPrefix(path, "/tmp/") {
		path = temporary + path[len("/tmp"):]
	}
	path = strings.ReplaceAll(path, "/", `\`)
	if match := longPrefix.FindStringSubmatch(path); match != nil {
		// A server's name must not turn into a second prefix.
		if short := cmp.Or(match[1], `\\`) + path[len(match[0]):]; !longPrefix.MatchString(short) {
			return short
		}
	}
	if strings.HasPrefix(path, `\`) && !share.MatchString(path) {
		return drive + path
	}
	return path
}

// IsRemote reports whether a native path leads to a share or a device that dir is not on.
// Merely looking at it would make Windows sign in there as the person.
func IsRemote(dir, path string) bool { return onWindows && onOtherShare(dir, path) }

func onOtherShare(dir, path string) bool {
	named := share.FindString(path)
	return named != "" && !strings.EqualFold(named, share.FindString(dir))
}

// isJunction reports whether a path is Windows' older kind of link to a folder, which EvalSymlinks leaves as it is.
// A disk that is mounted on a folder has no better name, and stays.
func isJunction(path string) bool {
	if !onWindows {
		return false
	}
	target, err := os.Readlink(path)
	return err == nil && !strings.HasPrefix(target, `\\?\Volume`)
}
