package desktop

import (
	"encoding/json"
	"io/fs"
	"runtime"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"

	"sidepocket/backend/front/desktop/bindings"
	"sidepocket/backend/front/desktop/tray"
)

// ClosingHidesNatively is true on macOS, where the system hides a closed window and the Dock brings it back.
// There, Wails' close hook means Quit.
const ClosingHidesNatively = runtime.GOOS == "darwin"

func (s *Shell) opener(screen string) func() {
	return func() { s.Go(bindings.Destination{Screen: screen}) }
}

func (s *Shell) stopAll() { s.report(s.app.Runner.StopAll()) }

// MenuBar builds the native menu bar, with the screens that the page's build lists.
func (s *Shell) MenuBar(page fs.FS) *menu.Menu {
	var screens []struct{ ID, Label, Shortcut string }
	listed, _ := fs.ReadFile(page, "frontend/dist/screens.json") // Missing only when the whole page is.
	_ = json.Unmarshal(listed, &screens)
	bar := menu.NewMenu()
	if runtime.GOOS == "darwin" {
		// Without the Edit menu, macOS has no copy and paste.
		bar.Append(menu.AppMenu())
		bar.Append(menu.EditMenu())
	}
	// None is named Menu: that is the button in the sidebar, to which messages and the manual point.
	file, goTo, help := bar.AddSubmenu("File"), bar.AddSubmenu("Go"), bar.AddSubmenu("Help")
	add := func(items *menu.Menu, label, key string, action func()) {
		// Off the main thread, which the actions call back into.
		if item := items.AddText(label, nil, func(*menu.CallbackData) { go action() }); key != "" {
			item.Accelerator = keys.CmdOrCtrl(key)
		}
	}
	add(file, "New session", "n", s.opener("new"))
	add(file, "Stop all", "", s.stopAll)
	if runtime.GOOS != "darwin" {
		file.AddSeparator()
		add(file, "Quit", "q", s.Quit)
	}
	add(goTo, "Search", "k", s.opener("search"))
	goTo.AddSeparator()
	for _, screen := range screens {
		add(goTo, screen.Label, screen.Shortcut, s.opener(screen.ID))
	}
	add(help, "Keyboard shortcuts", "/", s.opener("keys"))
	return bar
}

func (s *Shell) trayActions() []tray.Item {
	return []tray.Item{
		{Label: "New session", Click: s.opener("new")},
		{Label: "Stop all", Click: s.stopAll},
		{Label: "Show", Click: s.opener("")},
		{Label: "Quit", Click: s.Quit},
	}
}
