package extension

import (
	"context"
	"strconv"
	"sync"

	"sidepocket/backend/base/event"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
)

// follower turns the app's events into those of host.on, for one version and in their order.
type follower struct {
	mu          sync.Mutex // guards the next two
	unsubscribe func()
	stopped     bool
	// known and working belong to the subscription.
	known   map[int64]session.Session
	working map[int64]bool
}

// offer hears that the module has a listener for a topic, so that the app troubles no module that has none.
func (v *version) offer(ctx context.Context, in hostInput) (any, error) {
	if _, had := v.offers.LoadOrStore(in.Text, true); had || in.Text != "events" {
		return nil, nil
	}
	f := &v.follower
	f.mu.Lock()
	defer f.mu.Unlock()
	sessions, err := v.service.Sessions.List(ctx)
	if err != nil || f.stopped {
		return nil, err
	}
	f.known, f.working = map[int64]session.Session{}, map[int64]bool{}
	for _, each := range sessions {
		f.known[each.ID] = each
	}
	f.unsubscribe = v.service.Events.Subscribe(v.follow)
	return nil, nil
}

func (f *follower) stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopped = true; f.unsubscribe != nil {
		f.unsubscribe()
	}
}

// wasStopped tells a person's Stop from the app's closing, after which the run goes on.
func wasStopped(e session.Ended) bool { return e.Stopped && e.Text == "Stopped." }

func (v *version) follow(e event.Event) {
	f := &v.follower
	switch e := e.(type) {
	case session.Deleted:
		delete(f.known, e.Session)
		delete(f.working, e.Session)
	case session.Session:
		before := v.meet(e.ID)
		f.known[e.ID] = e
		if e.Title != before.Title {
			v.emit("session.renamed", e, object{"title": e.Title})
		}
		if e.Archived != before.Archived {
			v.emit("session.archived", e, object{"archived": e.Archived})
		}
	case session.Entry:
		m, in := e.Message, v.meet(e.Session)
		if m.Role == message.User && m.Sender != "" {
			v.emit("message.sent", in, object{"by": m.Sender, "submissionId": strconv.FormatInt(e.ID, 10), "text": typedText(m), "via": m.Via})
		}
		if m.Report == nil && (m.Role == message.User || m.Role == message.Assistant) {
			v.started(in)
		}
	case session.Ended:
		in, outcome := v.meet(e.Session), "failed"
		if v.started(in); e.OK {
			outcome = "done"
		} else if e.Stopped {
			outcome = "aborted"
		}
		delete(f.working, e.Session)
		v.emit("run.ended", in, object{"session": headOf(in), "outcome": outcome})
	}
}

// meet gives a session as it was last seen, and tells of one that is new.
func (v *version) meet(id int64) session.Session {
	found, known := v.follower.known[id]
	if !known {
		found, _ = v.service.Sessions.Get(v.life, id) // One that has gone again is of no kind.
		v.follower.known[id] = found
		if headOf(found) == id {
			v.emit("session.created", found, object{"cwd": found.Settings.Folder, "createdBy": found.Creator, "linkedFrom": found.Parent})
		}
	}
	return found
}

func (v *version) started(in session.Session) {
	if !v.follower.working[in.ID] {
		v.follower.working[in.ID] = true
		v.emit("run.started", in, object{"session": headOf(in)})
	}
}

// emit leaves out the Assistant's chats and phone tasks, which are a person's own.
func (v *version) emit(name string, about session.Session, data object) {
	if about.Settings.Kind != kinds.Folder {
		return
	}
	for key, value := range data {
		if value == any(int64(0)) || (value == "" && key != "text") {
			delete(data, key)
		}
	}
	data["conversationId"] = about.ID
	v.tell(v.serving, "emit", object{"name": name, "data": data})
}

// headOf is the session that a subagent works for, and otherwise the session itself.
func headOf(s session.Session) int64 {
	if s.Relation == agent.Subagent {
		return s.Parent
	}
	return s.ID
}

func typedText(m message.Message) (text string) {
	for _, part := range m.Parts {
		if part.Kind == message.KindText && part.Source == "" {
			text += part.Text
		}
	}
	return text
}
