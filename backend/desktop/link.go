package desktop

import (
	"os/exec"
	"runtime"

	"sidepocket/backend/fault"
)

// openInBrowser is ours because Wails' silently refuses addresses with characters such as ( and ~, and reports no failure.
func openInBrowser(address string) error {
	opener := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", address)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	if err := opener.Start(); err != nil {
		return fault.New(fault.NotFound, "The browser could not be opened: %v.", err).Fix("Install xdg-utils and a web browser.")
	}
	go opener.Wait() //nolint:errcheck // It may run for as long as the browser does.
	return nil
}
