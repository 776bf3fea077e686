package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/tools/shell"
)

// Who stopped a background command.
const (
	byAgent int32 = iota + 1
	byPerson
)

// background is a command that outlives its call.
type background struct {
	*shell.Process
	id int
	// session is as it was when the command began.
	session agent.Session
	command string
	// admission says which key files its log may show.
	admission agent.Admission
	log       *recentOutput
	stoppedBy atomic.Int32
	// dismissed takes it off the person's list. The model can still read it.
	dismissed atomic.Bool
	// dropped is closed when it is no longer listed at all.
	dropped chan struct{}
}

func (b *background) state() string {
	switch {
	case b.Running():
		return "Running"
	case b.stoppedBy.Load() == byPerson:
		return "Stopped by the person"
	}
	return b.Ending()
}

// head is the session in which the person looks for it.
func (b *background) head() int64 {
	if b.session.Relation == agent.Subagent {
		return b.session.Parent
	}
	return b.session.ID
}

// processes is every session's background commands.
type processes struct {
	events   *event.Bus
	notices  *notice.Service
	watching sync.WaitGroup

	mu     sync.Mutex // guards the rest
	lastID int
	all    []*background
}

func (p *processes) add(command shell.Command, process *shell.Process, log *recentOutput) int {
	b := &background{
		Process: process, session: command.Session, command: command.Effect.Command, admission: command.Admission, log: log, dropped: make(chan struct{}),
	}
	p.mu.Lock()
	p.lastID++
	b.id = p.lastID
	p.all = append(p.all, b)
	p.mu.Unlock()
	p.announce()
	p.watching.Go(func() { p.watch(b) })
	return b.id
}

func (p *processes) announce() { p.events.Publish(BackgroundChanged{}) }

// watch tells the person of an end that nobody asked for.
func (p *processes) watch(b *background) {
	select {
	case <-b.dropped:
		return
	case <-b.Done():
	}
	defer p.announce()
	if b.stoppedBy.Load() != 0 {
		return
	}
	name := "A task's background command" // Its words may hold a password, which stays in its transcript.
	if b.session.Kind == kinds.Folder {
		name = "The background command " + safetext.Quoted(b.command, 80)
	}
	ended := notice.Notice{Level: notice.Info, Session: b.head(), Quiet: true, Message: name + " has finished."}
	if b.ExitCode() != 0 {
		ended.Level, ended.Quiet, ended.Message = notice.Warning, false, name+" has ended. "+b.Ending()+"."
	}
	p.notices.Post(ended)
}

func (p *processes) where(chosen func(*background) bool) []*background {
	p.mu.Lock()
	listed := slices.Clone(p.all)
	p.mu.Unlock()
	return slices.DeleteFunc(listed, func(b *background) bool { return !chosen(b) })
}

func (p *processes) of(session int64) []*background {
	return p.where(func(b *background) bool { return b.session.ID == session })
}

// makeRoom forgets a full session's oldest ended command.
func (p *processes) makeRoom(session int64) error {
	listed := p.of(session)
	if len(listed) < maxProcesses {
		return nil
	}
	ended := slices.IndexFunc(listed, func(b *background) bool { return !b.Running() })
	if ended < 0 {
		return fmt.Errorf("%d background commands are running; kill one first", maxProcesses)
	}
	p.end(func(b *background) bool { return b == listed[ended] })
	return nil
}

// stop leaves the command listed, with its log.
func (p *processes) stop(b *background, by int32) {
	if b.Running() {
		b.stoppedBy.CompareAndSwap(0, by)
		b.Kill()
	}
}

// endSession ends every session's commands when session is 0.
func (p *processes) endSession(session int64) {
	p.end(func(b *background) bool { return session == 0 || b.session.ID == session })
}

func (p *processes) endRevoked(_ context.Context, person string, lost func(session int64) bool) error {
	p.end(func(b *background) bool {
		return cmp.Or(b.session.Requester, b.session.Creator) == person && lost(b.session.ID)
	})
	return nil
}

// end kills commands and forgets them.
func (p *processes) end(chosen func(*background) bool) {
	ending := p.where(chosen)
	if len(ending) == 0 {
		return
	}
	var killing sync.WaitGroup
	for _, b := range ending {
		killing.Go(func() { p.stop(b, byPerson) })
	}
	killing.Wait()
	defer p.announce()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = slices.DeleteFunc(p.all, func(b *background) bool {
		ended := slices.Contains(ending, b)
		if ended {
			close(b.dropped)
		}
		return ended
	})
}

// logBytes is how much of a command's latest output a person can read.
const logBytes = 64 << 10

// recentOutput keeps the end of what a command has printed, whatever the model has taken of it.
type recentOutput struct {
	mu   sync.Mutex // guards text
	text []byte
}

func (r *recentOutput) add(chunk string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Trimmed only at twice its size, so that small writes do not each copy it all.
	if r.text = append(r.text, chunk...); len(r.text) > 2*logBytes {
		r.text = append(r.text[:0], r.text[len(r.text)-logBytes-1:]...)
	}
}

func (r *recentOutput) read() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := string(r.text)
	if len(text) > logBytes {
		text = "[Earlier output is left out.]\n" + text[len(text)-logBytes:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
