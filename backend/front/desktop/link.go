package desktop

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"sidepocket/backend/base/fault"
)

// openerTimeout is how long a failure may take to show. A working opener may run for as long as the browser does.
const openerTimeout = 3 * time.Second

// openInBrowser is ours because Wails' silently refuses addresses with characters such as ( and ~, and reports no failure.
func openInBrowser(address string) error {
	opener := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", address)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	if err := launch(opener); err != nil {
		return fault.New(fault.NotFound, "The browser could not be opened (%v).", err).Fix("Install xdg-utils and a web browser, or choose a default one.")
	}
	return nil
}

// OpenWith implements bindings.Shell.
func (*Shell) OpenWith(command []string) error {
	if err := launch(exec.Command(command[0], command[1:]...)); err != nil {
		return fault.New(fault.NotFound, "%s could not open it (%v).", filepath.Base(command[0]), err).Fix("Choose a default app for files of this kind.")
	}
	return nil
}

func launch(opener *exec.Cmd) error {
	ended := make(chan error, 1)
	go func() { ended <- opener.Run() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(openerTimeout):
		return nil
	}
}
