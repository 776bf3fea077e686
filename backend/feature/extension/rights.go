package extension

import (
	"context"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
)

// guestOf names who has asked for the work, unless that is the owner.
func guestOf(work agent.Session) string {
	if work.Requester == agent.Owner {
		return ""
	}
	return work.Requester
}

// workIn gives a session with the rights of its current work. During a call it is the run's own, which knows the command line that posted it.
// A module does not say which of its calls asks, so a guest's counts before the owner's.
func (v *version) workIn(ctx context.Context, id int64) (agent.Session, error) {
	in := func(each *scope) bool { return id != 0 && each.call.Session.ID == id }
	if during := v.scopes.find(func(each *scope) bool { return in(each) && guestOf(each.call.Session) != "" }); during != nil {
		work := during.call.Session
		work.Mode = work.Mode.Lower(agent.Ask)
		return work, nil
	}
	if during := v.scopes.find(in); during != nil {
		return during.call.Session, nil
	}
	return v.service.Sessions.AsAgent(ctx, id)
}

func (v *version) guestIn(ctx context.Context, in hostInput) (any, error) {
	work, err := v.workIn(ctx, in.Session)
	return guestOf(work), err
}

// actFor gives a task's phase the rights of the guest who made the task, whoever has written since. They hold from begun until ctx ends.
func (v *version) actFor(ctx context.Context, in hostInput, begun func(string)) (any, error) {
	s := v.service
	target, err := s.Sessions.Get(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	if _, err := s.People.Admit(ctx, in.Text, target); err != nil {
		return nil, err
	}
	work, err := s.Sessions.AsAgent(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	if work.Requester, work.Trusted = in.Text, false; !s.serves(v.name, work) {
		return nil, fault.New(fault.Refused, "The owner no longer shares the extension %s.", v.name)
	}
	_, end := v.scopes.begin(agent.Invocation{Session: work}, nil)
	defer end()
	begun("begun")
	<-ctx.Done()
	return nil, nil
}

// asRequester is for what acts as the person who last wrote in a session, which a guest's command or task must not borrow.
func (v *version) asRequester(act func(context.Context, hostInput) (any, error)) func(context.Context, hostInput) (any, error) {
	return func(ctx context.Context, in hostInput) (any, error) {
		work, _ := v.workIn(ctx, in.Session) // act says what is wrong with the session.
		if last, _ := v.service.Sessions.AsAgent(ctx, in.Session); guestOf(work) != "" && work.Requester != last.Requester {
			return nil, fault.New(fault.Refused, "A guest cannot start or steer sessions from someone else's work.").Fix("Write in this session first.")
		}
		return act(ctx, in)
	}
}
