package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/guard"
	"sidepocket/backend/instance"
	"sidepocket/backend/notice"
	"sidepocket/backend/safetext"
)

const nobodyToAsk = "it needs approval, and there is no terminal and no window to ask in. The person can run the command again with --yes."

// approver answers approvals for a command: by --yes, at the terminal, or not at all when the window can ask.
// An answer fails only when the approval is gone, which needs no handling.
type approver struct {
	*program
	ctx context.Context

	// asking is the approval at the terminal; stopAsking withdraws its prompt and waits for that.
	asking     string
	stopAsking func()
}

// update is given the approvals that wait, each time they change.
func (a *approver) update(waiting []guard.Approval) {
	if slices.ContainsFunc(waiting, func(approval guard.Approval) bool { return approval.ID == a.asking }) {
		return
	}
	a.dismiss()
	for _, approval := range waiting {
		switch {
		case a.yes:
			_ = a.app.Gate.Answer(approval.ID, guard.Answer{Allow: true})
		case a.caller.CanPrompt:
			a.startAsking(approval)
			return
		case !a.hasWindow() && a.app.Gate.Refuse(approval.ID, nobodyToAsk) == nil:
			a.app.Notices.Post(notice.Notice{Level: notice.Warning, Session: approval.Session,
				Message: "Denied, with no terminal or window to ask in (use --yes to allow it): " + approval.Summary})
		}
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
	choices := "y = once, n = no, or say why not"
	if approval.Grantable {
		choices = "y = once, s = in this session, f = in this folder, n = no, or say why not"
	}
	effect := approval.Effect
	subject := strings.TrimSpace(cmp.Or(effect.Command, effect.Path, approval.Summary) + "\n" + effect.Diff)
	fmt.Fprintf(a.caller.Stderr, "\n%s\n\n    %s\n\nAllow? (%s) ",
		safetext.Printable(approval.Reason), strings.ReplaceAll(safetext.Printable(subject), "\n", "\n    "), choices)
	go func() {
		defer close(done)
		typed, err := a.caller.Read(ctx, instance.Line)
		if err != nil {
			fmt.Fprintln(a.caller.Stderr)
			return
		}
		_ = a.app.Gate.Answer(approval.ID, parseAnswer(string(typed), approval.Grantable))
	}()
}

// parseAnswer takes anything but a clear yes as a denial.
func parseAnswer(typed string, grantable bool) guard.Answer {
	typed = strings.TrimSpace(typed)
	switch word := strings.ToLower(typed); {
	case word == "y" || word == "yes":
		return guard.Answer{Allow: true}
	case word == "s" && grantable:
		return guard.Answer{Allow: true, Scope: guard.ScopeSession}
	case word == "f" && grantable:
		return guard.Answer{Allow: true, Scope: guard.ScopeFolder}
	case word == "n" || word == "no":
		return guard.Answer{}
	}
	return guard.Answer{Note: typed}
}
