// Package desktop is the native side of the window: its life cycle, menu bar, tray and desktop notifications.
package desktop

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"sidepocket/backend"
	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/front/desktop/bindings"
	"sidepocket/backend/front/desktop/tray"
)

const (
	// showAnyway shows a window whose page never reported that it was ready.
	showAnyway   = 5 * time.Second
	startSettles = 2 * time.Second
	// stopLimit bounds the wait for a notification, which on macOS waits for the person's permission.
	stopLimit = 3 * time.Second
)

// Shell implements bindings.Shell, and Wails' life cycle hooks.
type Shell struct {
	app    *backend.App
	tray   tray.Tray
	bounds *setting.Value[bounds]
	// started is closed once wails is set.
	started chan struct{}
	wails   context.Context

	mu sync.Mutex // guards the rest
	// listening is true once the page follows events; until then pending remembers where to go.
	listening                  bool
	pending                    bindings.Destination
	visible, focused, quitting bool
	// missed is true from a notice that came while the person was away until they are back.
	missed   bool
	stopping []func()
}

// NewShell starts the tray, which must happen on the main thread before Wails runs.
func NewShell(app *backend.App, icons fs.FS) *Shell {
	s := &Shell{app: app, started: make(chan struct{}), bounds: setting.Private(app.Settings, "window.bounds", defaultBounds)}
	// A processor is free while the webview starts: this warms the database's cache and the catalog for the first screen.
	go func() {
		_, _ = app.Sessions.List(context.Background()) // The page's own reading shows a failure.
		app.Models.ReadCatalog()
	}()
	s.tray = tray.Start(icons, s.trayActions())
	return s
}

// window returns Wails' context, once there is one.
func (s *Shell) window() context.Context {
	<-s.started
	return s.wails
}

// Startup connects the window to the app and recovers unfinished work. Ending ctx quits; a value on raise shows the window.
func (s *Shell) Startup(ctx, wails context.Context, raise <-chan struct{}) {
	s.wails = wails
	close(s.started)
	alerts := &alerts{shell: s}
	timer := time.AfterFunc(showAnyway, func() { s.reveal(false) })
	s.mu.Lock()
	s.stopping = append(s.stopping, func() { timer.Stop() },
		s.app.Events.Subscribe(func(e event.Event) { runtime.EventsEmit(wails, e.EventName(), e) }),
		// On its own subscription, since a notification server may be slow.
		s.app.Events.Subscribe(alerts.handle), alerts.close, s.app.Events.Subscribe(s.followTheme))
	s.mu.Unlock()
	s.applyTheme()
	s.app.Events.Publish(presence{})
	s.report(s.app.Start(ctx))
	for {
		select {
		case <-raise:
			s.Go(bindings.Destination{})
		case <-ctx.Done():
			s.Quit()
			return
		}
	}
}

// Shutdown disconnects the window from the app.
func (s *Shell) Shutdown() {
	s.mu.Lock()
	stopping := s.stopping
	s.stopping, s.quitting = nil, true
	s.mu.Unlock()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for _, stop := range stopping {
			stop()
		}
	}()
	clock.Await(stopped, stopLimit)
	s.tray.Stop()
}

func (s *Shell) report(err error) {
	if err != nil {
		s.app.Notices.Post(notice.Notice{Level: notice.Error, Message: err.Error()})
	}
}

// Ready implements bindings.Shell.
func (s *Shell) Ready() bindings.Destination { return s.reveal(true) }

// reveal shows the window for the first time.
func (s *Shell) reveal(listening bool) bindings.Destination {
	s.mu.Lock()
	first, pending := !s.listening && !s.visible, s.pending
	if s.visible = s.visible || first; listening {
		s.listening, s.pending = true, bindings.Destination{}
	}
	s.mu.Unlock()
	if first {
		placed := s.restorePosition()
		runtime.WindowShow(s.window())
		if !placed {
			// Wails has centred it, but a window manager can lose that while the window is hidden.
			runtime.WindowCenter(s.window())
		}
		// An idle program would keep what its start has left behind for minutes.
		time.AfterFunc(startSettles, debug.FreeOSMemory)
	}
	return pending
}

// Go brings the window to the front and sends it to a place.
func (s *Shell) Go(to bindings.Destination) {
	s.mu.Lock()
	listening := s.listening
	if s.visible = true; !listening {
		s.pending = to
	}
	s.mu.Unlock()
	runtime.Show(s.window())
	runtime.WindowShow(s.window())
	runtime.WindowUnminimise(s.window())
	if listening && to.Screen != "" {
		s.app.Events.Publish(to)
	}
}

// BeforeClose keeps the app running when its window is closed: in the tray or, with no tray to come back from,
// minimised for as long as there is work.
func (s *Shell) BeforeClose(context.Context) (prevent bool) {
	s.mu.Lock()
	quitting, visible := s.quitting, s.visible
	s.mu.Unlock()
	if visible {
		s.saveBounds()
	}
	switch {
	case quitting || ClosingHidesNatively:
		return false
	case s.tray.Hosted():
		s.mu.Lock()
		s.visible = false
		s.mu.Unlock()
		runtime.WindowHide(s.window())
	case len(s.app.Sessions.Busy()) > 0:
		runtime.WindowMinimise(s.window())
	default:
		return false
	}
	return true
}

// Quit implements bindings.Shell.
func (s *Shell) Quit() {
	s.mu.Lock()
	already := s.quitting
	s.quitting = true
	s.mu.Unlock()
	if !already {
		runtime.Quit(s.window())
	}
}

// presence is published when the person comes to the window, so that the tray is drawn anew.
type presence struct{}

func (presence) EventName() string { return "presence" }

// SetFocused implements bindings.Shell.
func (s *Shell) SetFocused(focused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The page's report can be late, and arrive when the window is already hidden.
	if s.focused = focused; focused && s.visible && s.missed {
		s.missed = false
		s.app.Events.Publish(presence{})
	}
}

// away reports whether the person would miss something shown in the window.
func (s *Shell) away() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.visible || !s.focused
}

// OpenLink implements bindings.Shell.
func (s *Shell) OpenLink(address string) error {
	link, err := url.Parse(address)
	if err != nil || (link.Scheme != "http" && link.Scheme != "https") || link.Host == "" {
		return fault.New(fault.Invalid, "Only http and https links are opened.").Fix("Copy the address if you trust it.")
	}
	return openInBrowser(link.String())
}

// PickFolder implements bindings.Shell.
func (s *Shell) PickFolder(start string) (string, error) {
	options := runtime.OpenDialogOptions{Title: "Choose a folder to work in", CanCreateDirectories: true}
	// Wails refuses a folder that is gone, and with none GTK shows an empty list of recent files.
	for _, dir := range []string{"~", start} {
		if info, err := os.Stat(folder.ExpandHome(os.Getenv, dir)); err == nil && info.IsDir() {
			options.DefaultDirectory = folder.ExpandHome(os.Getenv, dir)
		}
	}
	return runtime.OpenDirectoryDialog(s.window(), options)
}

// PickFile implements bindings.Shell.
func (s *Shell) PickFile() (string, error) {
	return runtime.OpenFileDialog(s.window(), runtime.OpenDialogOptions{Title: "Choose a file for the phone"})
}

// PickSaveFile implements bindings.Shell.
func (s *Shell) PickSaveFile(name string) (string, error) {
	return runtime.SaveFileDialog(s.window(), runtime.SaveDialogOptions{Title: "Export the session", DefaultFilename: name, CanCreateDirectories: true})
}
