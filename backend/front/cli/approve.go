package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/front/instance"
)

const (
	nobodyToAsk    = "it needs approval, and there is no terminal and no window to ask in. The person can run the command again with --yes."
	nobodyToAnswer = "only a person can answer this, and there is no terminal and no window to ask in."
)

// approver answers approvals for a command: by --yes, at the terminal, or not at all when the window can ask.
// --yes answers no question. An answer that nobody typed fails only when the approval is gone, which needs no handling.
type approver struct {
	*program
	ctx context.Context

	// asking is the approval at the terminal; stopAsking withdraws its prompt and waits for that.
	asking     string
	stopAsking func()
	// secretPending is true when a prompt for a secret was withdrawn, so that the next line may be that secret.
	secretPending bool
}

// update is given the approvals that wait, each time they change.
func (a *approver) update(waiting []guard.Approval) {
	if !slices.ContainsFunc(waiting, func(approval guard.Approval) bool { return approval.ID == a.asking }) {
		a.dismiss()
	}
	for _, approval := range waiting {
		switch {
		case !a.app.Gate.IsOpen(approval.ID):
		case a.yes && approval.Effect.Question == nil && approval.Requester == agent.Owner:
			_ = a.app.Gate.Answer(a.ctx, agent.Owner, approval.ID, guard.Answer{Allow: true})
		case a.asking != "":
		case a.caller.CanPrompt:
			a.startAsking(approval)
		case !a.hasWindow():
			a.refuse(approval)
		}
	}
}

func (a *approver) refuse(approval guard.Approval) {
	reason, told := nobodyToAsk, "Denied, with no terminal or window to ask in (use --yes to allow it): "
	if approval.Effect.Question != nil {
		reason, told = nobodyToAnswer, "Refused, with no terminal or window to ask in (--yes does not answer this): "
	}
	if a.app.Gate.Refuse(approval.ID, reason) == nil {
		a.app.Notices.Post(notice.Notice{Level: notice.Warning, Session: approval.Session, Message: told + approval.Summary})
	}
}

func (a *approver) dismiss() {
	if a.asking != "" {
		a.stopAsking()
		a.asking = ""
	}
}

func (a *approver) startAsking(approval guard.Approval) {
	ctx, cancel := context.WithCancel(a.ctx)
	done := make(chan struct{})
	a.asking, a.stopAsking = approval.ID, func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		// An answer that cannot be used is explained, and the question put again.
		for {
			answer, err := a.ask(ctx, approval)
			if err == nil {
				err = a.app.Gate.Answer(ctx, agent.Owner, approval.ID, answer)
			} else if !a.app.Gate.IsOpen(approval.ID) {
				fmt.Fprintln(a.caller.Stderr, "That is no longer waiting.")
			}
			if _, mendable := errors.AsType[*fault.Error](err); !mendable || ctx.Err() != nil || !a.app.Gate.IsOpen(approval.ID) {
				return
			}
			fmt.Fprintln(a.caller.Stderr, safetext.Printable(err.Error()))
		}
	}()
}

// ask takes the end of input as a no.
func (a *approver) ask(ctx context.Context, approval guard.Approval) (answer guard.Answer, err error) {
	switch question := approval.Effect.Question; {
	case question == nil || question.Kind == agent.Confirmation:
		answer, err = a.confirm(ctx, approval)
	case question.Kind == agent.Inquiry:
		answer, err = a.inquire(ctx, question)
	default:
		answer, err = a.authorise(ctx, approval)
	}
	if errors.Is(err, io.EOF) {
		return guard.Answer{}, nil
	}
	return answer, err
}

// read prompts, and returns a line without its ending.
func (a *approver) read(ctx context.Context, how instance.Input, prompt string) (string, error) {
	fmt.Fprint(a.caller.Stderr, prompt)
	typed, err := a.caller.Read(ctx, how)
	late := a.secretPending
	a.secretPending = err != nil && (late || how == instance.Secret)
	switch {
	case err != nil:
		fmt.Fprintln(a.caller.Stderr)
		return "", err
	case late:
		return "", fault.New(fault.Invalid, "That line was dropped, in case it was the code for the request before.").Fix("Answer again.")
	case len(typed) == 0 && how == instance.Line:
		return "", io.EOF
	}
	return strings.TrimRight(string(typed), "\r\n"), nil
}

// scopeWords words each scope. Its first letter chooses it.
var scopeWords = map[string]string{guard.ScopeSession: "in this session", guard.ScopeFolder: "in this folder", guard.ScopeAlways: "always"}

// describe says what a yes would allow.
func describe(approval guard.Approval) string {
	effect := approval.Effect
	text, subject := safetext.Printable(approval.Reason), cmp.Or(effect.Command, effect.Path, approval.Summary)
	if effect.Question != nil {
		text, subject = effect.Question.Asker()+" asks:\n\n"+indented(effect.Question.Text), cmp.Or(effect.Question.Subject, effect.Command, effect.Path)
	}
	if effect.Kind == agent.Network { // The reason may have shortened it.
		text += "\n\nHost: " + safetext.Printable(effect.Target)
	} else if effect.Target != "" && effect.Question == nil { // The arguments are all that can be seen of what it would do.
		subject = approval.Call.Name + " " + approval.Call.Arguments
	}
	if subject = strings.TrimSpace(subject + "\n" + effect.Diff); subject != "" {
		text += "\n\n" + indented(subject)
	}
	if notes := approval.Notes(); notes != nil {
		text += "\n\n" + safetext.Printable(strings.Join(notes, "\n"))
	}
	if effect.Kind == agent.DeviceCommand {
		text += "\n\nThis runs in the phone's shell, not on this computer."
	}
	return text
}

// offers lists the ways to say yes.
func offers(approval guard.Approval) string {
	if approval.Effect.Kind == agent.Network {
		if approval.Scopes == nil {
			return "y = for this command"
		}
		return "y = in this session, f = in this folder, a = always and everywhere"
	}
	if approval.Effect.Kind == agent.Phone && approval.Scopes != nil {
		return "y = in this session, f = in this folder"
	}
	offered := "y = once"
	for _, scope := range approval.Scopes {
		if offered += ", " + scope[:1] + " = " + scopeWords[scope]; approval.Effect.Question != nil {
			offered += " in this app"
		}
	}
	return offered
}

// confirm takes anything but a clear yes as a denial.
func (a *approver) confirm(ctx context.Context, approval guard.Approval) (guard.Answer, error) {
	typed, err := a.read(ctx, instance.Line, "\n"+describe(approval)+"\n\nAllow? ("+offers(approval)+", n = no, or say why not) ")
	typed = strings.TrimSpace(typed)
	word := strings.ToLower(typed)
	switch index := slices.IndexFunc(approval.Scopes, func(scope string) bool { return scope[:1] == word }); {
	case index >= 0:
		return guard.Answer{Allow: true, Scope: approval.Scopes[index]}, nil
	case word == "y" || word == "yes":
		return guard.Answer{Allow: true}, nil
	case word == "n" || word == "no":
		return guard.Answer{}, nil
	}
	return guard.Answer{Note: typed}, err
}

// indented sets outside text apart, so that none of its lines can pass for a prompt.
func indented(text string) string {
	return "    " + strings.ReplaceAll(safetext.Printable(text), "\n", "\n    ")
}
