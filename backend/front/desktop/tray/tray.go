// Package tray is the icon in the system tray, behind one small interface.
package tray

import (
	"io/fs"
	"sync"

	"fyne.io/systray"

	"sidepocket/backend/base/event"
)

// State is what the icon shows. Its value names the icon's file.
type State string

// The states.
const (
	Idle     State = "idle"
	Working  State = "working"
	NeedsYou State = "attention"
)

// maxItems is how many notices and approvals the menu lists.
const maxItems = 10

// Item is a line of the menu.
type Item struct {
	Label string
	Click func()
}

// Tray is the icon and its menu.
type Tray interface {
	// Show sets the icon, and the items above the fixed actions. It does not wait for the system.
	Show(state State, items []Item)
	// Hosted reports whether anything on the desktop displays the icon.
	Hosted() bool
	Stop()
}

// None is the tray of a desktop that cannot have one.
type None struct{}

// Show implements Tray.
func (None) Show(State, []Item) {}

// Hosted implements Tray.
func (None) Hosted() bool { return false }

// Stop implements Tray.
func (None) Stop() {}

type systemTray struct {
	icons fs.FS
	// ready is closed when the menu is built.
	ready chan struct{}
	stale chan struct{}
	slots []*systray.MenuItem

	mu            sync.Mutex // guards wanted and drawn
	wanted, drawn look
}

type look struct {
	state State
	items []Item
}

func newSystemTray(icons fs.FS) *systemTray {
	return &systemTray{icons: icons, ready: make(chan struct{}), stale: make(chan struct{}, 1), drawn: look{state: Idle}}
}

// Start shows the icon with its fixed actions. It must be called on the main thread, before Wails runs.
// icons holds idle, working and attention, each as .png and .ico.
func Start(icons fs.FS, actions []Item) Tray {
	t := newSystemTray(icons)
	if !start(func() { t.build(actions) }) {
		return None{}
	}
	return t
}

// build makes every line once; draw only retitles and hides them, so an open menu does not flicker.
func (t *systemTray) build(actions []Item) {
	defer close(t.ready)
	t.setState(Idle)
	for i := range maxItems {
		slot := systray.AddMenuItem("", "")
		slot.Hide()
		t.slots = append(t.slots, slot)
		go onClick(slot, func() { t.clickItem(i) })
	}
	systray.AddSeparator()
	for _, action := range actions {
		go onClick(systray.AddMenuItem(action.Label, ""), action.Click)
	}
	go func() {
		for range t.stale {
			t.draw()
		}
	}()
}

func onClick(item *systray.MenuItem, click func()) {
	for range item.ClickedCh {
		click()
	}
}

func (t *systemTray) clickItem(i int) {
	t.mu.Lock()
	items := t.drawn.items
	t.mu.Unlock()
	if i < len(items) {
		items[i].Click()
	}
}

func (t *systemTray) Show(state State, items []Item) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = look{state, items}
	event.Wake(t.stale)
}

// draw may never return on macOS, where each call waits for a main loop that ends at Quit.
func (t *systemTray) draw() {
	t.mu.Lock()
	old, now := t.drawn, t.wanted
	t.drawn = now
	t.mu.Unlock()
	for i, slot := range t.slots {
		switch {
		case i < len(now.items) && (i >= len(old.items) || now.items[i].Label != old.items[i].Label):
			slot.SetTitle(escapeLabel(now.items[i].Label))
			slot.Show()
		case i >= len(now.items) && i < len(old.items):
			slot.Hide()
		}
	}
	if now.state != old.state {
		t.setState(now.state)
	}
}

func (t *systemTray) Hosted() bool { return event.Closed(t.ready) && hosted() }

func (t *systemTray) Stop() {
	if event.Closed(t.ready) {
		stop()
	}
}

func (t *systemTray) setState(state State) {
	if icon, err := fs.ReadFile(t.icons, string(state)+iconEnding); err == nil {
		systray.SetIcon(icon)
	}
	systray.SetTooltip(map[State]string{Idle: "Sidepocket", Working: "Sidepocket is working", NeedsYou: "Sidepocket needs you"}[state])
}
