package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// mostLinks is how many the kernel follows in one path.
const mostLinks = 40

// view is a traced thread's folder in /proc, through which paths look as they do to it.
type view string

func (v view) of(path string) string { return string(v) + "/root" + path }

// resolve follows the links in a path that starts at a folder. The command's /tmp and /proc are not the app's, and both can lead into the folder.
func (v view) resolve(at, path string, followLast bool) string {
	links := 0
	for rest := strings.TrimRight(path, "/"); rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		if at = filepath.Join(at, name); name == "" || (rest == "" && !followLast) || links == mostLinks {
			continue
		}
		if target := v.target(at); target != "" {
			if at, rest, links = filepath.Dir(at), strings.TrimRight(target+"/"+rest, "/"), links+1; filepath.IsAbs(target) {
				at = "/"
			}
		}
	}
	return at
}

var innerID = regexp.MustCompile(`(?m)^NSpid:.*\t(\d+)$`)

// target gives where a link leads, or "".
func (v view) target(path string) string {
	if path == "/proc/self" || path == "/proc/thread-self" { // These answer whoever asks.
		status, _ := os.ReadFile(string(v) + "/status") // A thread that is gone opens nothing.
		if match := innerID.FindSubmatch(status); match != nil {
			return string(match[1])
		}
	}
	target, _ := os.Readlink(v.of(path)) // Most are no link.
	return target
}
