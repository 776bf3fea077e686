package desktop

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/front/desktop/bindings"
	"sidepocket/backend/front/desktop/tray"
)

const (
	// burst is how long after a desktop notification further notices are gathered into one.
	burst       = 3 * time.Second
	trayNotices = 5
	trayLabel   = 70
	bodyLength  = 240
)

// notifier shows desktop notifications. A click calls the function that it was made with.
type notifier interface {
	notify(title, body string, session int64) error
	close()
}

// alerts reaches a person who is not looking at the window: by the tray and by desktop notifications.
type alerts struct {
	shell *Shell
	// notifier is made when first needed, since macOS then asks for permission.
	notifier notifier
	working  bool

	mu sync.Mutex // guards notifier and the rest
	// quiet runs during a burst, while gathered collects its notices.
	quiet    *time.Timer
	gathered []notice.Notice
}

func (a *alerts) handle(e event.Event) {
	s := a.shell
	switch e := e.(type) {
	case session.Ended:
		if e.OK && !e.Quiet && s.away() {
			s.app.Notices.Post(e.Notice())
		}
	case session.Entry:
		if report := e.Message.Report; report != nil && report.Stage == message.Progress && report.Session == e.Session && s.away() {
			s.app.Notices.Post(notice.Notice{Level: notice.Info, Session: e.Session, Quiet: true, Message: notice.Title(report.Title) + ": " + e.Message.Text()})
		}
	case notice.Notice:
		if s.away() {
			s.mu.Lock()
			s.missed = true
			s.mu.Unlock()
			a.announce(e)
		}
		a.refreshTray()
	case session.Session, phone.Use:
		if a.atWork() != a.working {
			a.refreshTray()
		}
	case notice.ListChanged, guard.Changed, presence:
		a.refreshTray()
	}
}

// atWork leaves out the tasks that are paused or queued.
func (a *alerts) atWork() bool {
	app := a.shell.app
	return slices.ContainsFunc(app.Sessions.Busy(), func(id int64) bool { return app.Phones.Standstill(id) == "" })
}

// open shows a notice's session, or the list for a notice about the whole app.
func (a *alerts) open(session int64) {
	if session == 0 {
		a.shell.Go(bindings.Destination{Screen: "notices"})
		return
	}
	a.shell.Go(bindings.Destination{Screen: "session", Session: session})
}

func (a *alerts) refreshTray() {
	s := a.shell
	var items []tray.Item
	add := func(label string, session int64) {
		items = append(items, tray.Item{Label: safetext.Line(label, trayLabel), Click: func() { a.open(session) }})
	}
	approvals := s.app.Gate.Approvals()
	for _, approval := range approvals {
		add("Needs approval: "+approval.Summary, approval.Session)
	}
	notices, err := s.app.Notices.List(context.Background())
	if err != nil {
		s.app.Log.Warn("listing notices for the tray", "error", err)
	}
	// A request for approval is listed above.
	notices = slices.DeleteFunc(notices, func(n notice.Notice) bool { return n.About(guard.ApprovalTopic) })
	for _, n := range notices[:min(len(notices), trayNotices)] {
		add(n.Message, n.Session)
	}

	s.mu.Lock()
	missed := s.missed
	s.mu.Unlock()
	a.working = a.atWork()
	state := tray.Idle
	if missed || len(approvals) > 0 {
		state = tray.NeedsYou
	} else if a.working {
		state = tray.Working
	}
	s.tray.Show(state, items)
}

// announce notifies at once, unless a burst is on.
func (a *alerts) announce(n notice.Notice) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.gathered = append(a.gathered, n); a.quiet == nil {
		a.flush()
	}
}

// flush sends what was gathered as one notification. The caller holds mu.
func (a *alerts) flush() {
	gathered := a.gathered
	if a.gathered, a.quiet = nil, nil; len(gathered) == 0 {
		return
	}
	a.quiet = time.AfterFunc(burst, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.flush()
	})
	latest, title := gathered[len(gathered)-1], "Sidepocket"
	if len(gathered) > 1 {
		title = fmt.Sprintf("Sidepocket: %d notices", len(gathered))
	}
	if slices.ContainsFunc(gathered, func(n notice.Notice) bool { return n.Session != latest.Session }) {
		latest.Session = 0
	}
	var err error
	if a.notifier == nil {
		a.notifier, err = newNotifier(a.shell.window(), a.open)
	}
	if err == nil {
		err = a.notifier.notify(title, safetext.Line(latest.Message, bodyLength), latest.Session)
	}
	if err != nil {
		a.shell.app.Log.Warn("showing a desktop notification", "error", err)
	}
}

func (a *alerts) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.gathered = nil; a.notifier != nil {
		a.notifier.close()
	}
}
