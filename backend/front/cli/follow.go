package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/front/instance"
)

// addFollowFlags adds the flags of the commands that wait for work.
func (p *program) addFollowFlags(command *cobra.Command) {
	command.Flags().BoolVar(&p.yes, "yes", false, "allow what would be asked about, never what is blocked")
	command.Flags().BoolVar(&p.invocation.promisesResult, "json", false, "print one JSON object a line")
}

// started is the work that a command set off. With no sessions, answered says why there is none.
type started struct {
	sessions []int64
	answered session.Receipt
	// key is that of its own message, if it posted one. behind is true when other work came first.
	key    string
	behind bool
}

// follower shows some sessions' events, and answers their approvals.
type follower struct {
	started
	out      output
	approver *approver
	endings  map[int64]session.Ended
	// children are the sessions' subagents and linked sessions, and the tasks that the command's work has started.
	children []session.Spawned
	// ownEnded is true once the run for the command's own message has ended, and finished once someone else's has begun.
	// The runs in between read what subagents and linked sessions send, and are still the command's.
	ownEnded, finished bool
}

// follow calls start, shows the work until its sessions are idle, and reports how each ended.
func (p *program) follow(ctx context.Context, start func() (started, error)) error {
	var out output = &textOutput{caller: p.caller}
	if p.invocation.promisesResult {
		out = jsonOutput{p.caller.Stdout}
	}
	f := &follower{out: out, approver: &approver{program: p, ctx: ctx}, endings: map[int64]session.Ended{}}
	var err error
	wait := p.app.Runner.Follow(func() []int64 {
		if f.started, err = start(); err != nil {
			f.started = started{}
		}
		for _, id := range f.sessions {
			out.accepted(id)
			family, _ := p.app.Sessions.Family(ctx, id) // Waiting reports the same failure.
			for _, member := range family {
				if member.Relation != "" {
					f.children = append(f.children, session.Spawned{Session: member.ID, Parent: member.Parent, Relation: member.Relation})
				}
			}
		}
		f.handle(guard.Changed{Approvals: p.app.Gate.Approvals()})
		return f.sessions
	}, f.handle)
	// Ctrl+C stops the work; a caller that just vanishes leaves it be.
	err = errors.Join(err, wait(ctx, instance.ErrInterrupted))
	f.approver.dismiss()
	if err == nil {
		p.app.Tools.EndTerminalsCommands(f.all()) // Also where the window or another command keeps this process alive.
	} else {
		go p.endCommandsAfter(f.all())
	}

	switch {
	case err != nil:
		err = p.app.DB.Explain(err)
		out.result(result{Text: err.Error()})
		return err
	case len(f.sessions) == 0:
		out.result(p.withCost(result{OK: true, Session: f.answered.Session, Text: f.answered.Reply}))
	}
	for _, id := range f.sessions {
		ended, heard := f.endings[id]
		if !heard || (f.key != "" && !f.ownEnded && ended.OK) {
			ended.OK, ended.Text = false, "The message was not worked on: the session was stopped first."
		}
		whole := f.withFamily(p, p.withCost(result{OK: ended.OK, Session: id, Text: ended.Text}), ended.Quiet)
		if out.result(whole); !whole.OK {
			err = errors.Join(err, fault.New(fault.Failed, "Session %d: %s", id, whole.Text))
		}
	}
	return err
}

func (f *follower) all() []int64 {
	ids := slices.Clone(f.sessions)
	for _, child := range f.children {
		ids = append(ids, child.Session)
	}
	return ids
}

// endCommandsAfter is for work that goes on without its caller: its background commands end when it does.
func (p *program) endCommandsAfter(sessions []int64) {
	f := &follower{started: started{sessions: sessions}}
	wait := p.app.Runner.Follow(f.all, func(e event.Event) {
		if spawned, ok := e.(session.Spawned); ok && slices.Contains(f.all(), spawned.Parent) {
			f.children = append(f.children, spawned)
		}
	})
	if wait(p.caller.Owned, nil) == nil { // Closing ends them too.
		p.app.Tools.EndTerminalsCommands(f.all())
	}
}

// withFamily adds the cost of the sessions under one, what a spend limit holds there, and what came of its tasks.
// Those replace an answer that said nothing. A folder session has read its tasks' reports, and its answer stands.
func (f *follower) withFamily(p *program, r result, quiet bool) result {
	family, _ := p.app.Sessions.Family(context.Background(), r.Session) // The session's own result stands without.
	root, _ := p.app.Sessions.Get(context.Background(), r.Session)
	brought := slices.Clone(f.endings[r.Session].Files)
	for _, member := range family {
		ended, heard := f.endings[member.ID]
		brought = append(brought, ended.Files...)
		if f.isChild(member.ID) {
			r.Cost += member.Cost
		}
		switch {
		case member.Relation != "" && member.State == session.Held && r.OK:
			r.OK, r.Text = false, member.HeldBack
		case member.Relation == "" && heard && root.Settings.Kind != kinds.Folder:
			if quiet {
				r.Text, quiet = "", false
			}
			r.OK, r.Text = r.OK && ended.OK, strings.TrimSpace(r.Text+"\n\n"+ended.Text)
		}
	}
	for _, each := range brought {
		r.Files = append(r.Files, file{each.Name, p.app.Media.FilePath(each.Session, each.File)})
	}
	return r
}

func (p *program) withCost(r result) result {
	if stored, err := p.app.Sessions.Get(context.Background(), r.Session); err == nil {
		r.Cost = stored.Cost
	}
	return r
}

// owns is true for the approvals of the command's own message, and of interrupted work that the command set going.
func (f *follower) owns(approval guard.Approval) bool {
	return (f.key != "" && approval.Key == f.key) || f.isChild(approval.Session) || ((!f.behind || f.ownEnded) && !f.finished)
}

func (f *follower) isChild(id int64) bool {
	return slices.ContainsFunc(f.children, func(child session.Spawned) bool { return child.Session == id })
}

func (f *follower) handle(e event.Event) {
	follows := func(id int64) bool { return slices.Contains(f.sessions, id) || f.isChild(id) }
	shows := func(id int64) bool { return f.isChild(id) || (follows(id) && !f.finished) }
	switch e := e.(type) {
	case session.Spawned:
		if shows(e.Parent) && !f.isChild(e.Session) {
			f.children = append(f.children, e)
		}
	case session.Live:
		if shows(e.Session) {
			f.out.live(e, len(f.sessions) == 1 && !f.isChild(e.Session))
		}
	case session.Entry:
		if m := e.Message; f.ownEnded && e.Session == f.sessions[0] && m.Sender != "" && m.Via != message.ViaReport && m.Via != message.ViaLink {
			f.finished = true
		}
		if report := e.Message.Report; shows(e.Session) && (report == nil || report.Session == e.Session) {
			f.out.entry(e.Message)
		}
	case session.Ended:
		if shows(e.Session) {
			f.endings[e.Session] = e
			if f.key != "" && e.Session == f.sessions[0] && !f.ownEnded {
				// The tasks of an earlier message are not this command's.
				f.ownEnded = e.Key == f.key
				f.children = slices.DeleteFunc(f.children, func(child session.Spawned) bool { return child.Relation == "" && !f.ownEnded })
			}
		}
	case notice.Notice:
		if e.Session == 0 || follows(e.Session) {
			f.out.notice(e)
		}
	case guard.Changed:
		f.approver.update(slices.DeleteFunc(slices.Clone(e.Approvals), func(a guard.Approval) bool { return !follows(a.Session) || !f.owns(a) }))
	}
}
