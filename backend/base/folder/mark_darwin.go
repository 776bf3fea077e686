package folder

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// MarkDownloaded quarantines a file, so that Gatekeeper checks it when it is opened.
func MarkDownloaded(path string) error {
	return unix.Lsetxattr(path, "com.apple.quarantine", fmt.Appendf(nil, "0081;%08x;Sidepocket;", time.Now().Unix()), 0)
}
