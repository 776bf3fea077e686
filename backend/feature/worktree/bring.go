package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
)

// Request asks for a session's work.
type Request struct {
	Session int64  `json:"session"`
	Way     string `json:"way"`
	// Into is the branch that the person saw their checkout on, or "" for any.
	Into string `json:"into"`
	// Message is for what has to be committed first. The session's title stands in for "".
	Message string `json:"message"`
	// Trusted lets the Preview's hooks and filters run, outside the sandbox.
	Trusted bool `json:"trusted"`
}

// nobody commits where the person has asked for no commit, and git does not know them.
var nobody = []string{"GIT_AUTHOR_NAME=Sidepocket", "GIT_AUTHOR_EMAIL=sidepocket@localhost", "GIT_COMMITTER_NAME=Sidepocket", "GIT_COMMITTER_EMAIL=sidepocket@localhost"}

// Bring commits the session's work on its branch and brings it back, whole or not at all. It says what it did.
func (s *Service) Bring(ctx context.Context, request Request) (done string, err error) {
	err = s.planned(ctx, request, func(l *landing) error {
		if err := l.refuseConflicts(request.Way); err != nil {
			return err
		}
		identity, err := s.commit(ctx, l, request)
		if err == nil && request.Trusted && l.Commits { // A hook may have changed what was committed.
			*l = landing{t: l.t, scratch: l.scratch}
			if err = cmp.Or(s.survey(ctx, l, request), l.refuseConflicts(request.Way)); err == nil {
				_, err = s.commit(ctx, l, request)
			}
		}
		if err != nil {
			return err
		}
		switch request.Way {
		case Merge:
			done, err = l.merge(ctx, identity)
		case Apply:
			done, err = l.apply(ctx)
		default:
			done, err = s.keep(ctx, l)
		}
		if err != nil {
			return err
		}
		l.t.conflicts = nil
		if left, _ := s.leftovers(ctx, l.t, l.w, loadCopies(l.t)); len(left) > 0 && request.Way != Keep { // The work is back in any case.
			done += fmt.Sprintf(" Left in the worktree, and not in git: %s.", someOf(left))
		}
		if len(l.Hooks) > 0 && !request.Trusted {
			done += fmt.Sprintf(" Hooks not run: %s.", someOf(l.Hooks))
		}
		return s.save(l.t, l.t.state)
	})
	return done, err
}

func (l *landing) refuseConflicts(way string) error {
	if len(l.Conflicts) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "The work conflicts with your checkout in %s, so that is as it was.", someOf(l.conflicted())).
		Fix("Have the agent resolve it: see Bring back, or send /worktree %s resolve.", way)
}

// takingIn is the message of a commit that merges the checkout into the worktree.
func (l *landing) takingIn() string {
	return fmt.Sprintf("Merge %s into %s", cmp.Or(l.Into, "the checkout"), l.Branch)
}

func (l *landing) conflicted() []string { return lists.Map(l.Conflicts, pathOf) }

// commit checks that a request can be met, and commits what is uncommitted. It gives the variables that another commit needs.
func (s *Service) commit(ctx context.Context, l *landing, request Request) (identity []string, err error) {
	switch {
	case l.Obstacle != "":
		return nil, fault.New(fault.Refused, "%s", l.Obstacle)
	case request.Way == Merge && request.Into != "" && request.Into != l.Into:
		return nil, fault.New(fault.Refused, "Your checkout has gone from %s to %s.", request.Into, l.Into).Fix("Look at the merge again.")
	case len(l.Filters) > 0 && !request.Trusted:
		return nil, fault.New(fault.Refused, "Some of the files pass through the git filter %s, which would run outside the sandbox.", someOf(l.Filters)).
			Fix("Allow that in Bring back, or send /worktree %s trusted.", request.Way)
	}
	if _, unknown := l.w.Output(ctx, "var", "GIT_COMMITTER_IDENT"); git.ExitCode(unknown) > 0 {
		if identity = nobody; request.Way != Apply {
			return nil, fault.New(fault.Refused, "Git does not know who you are.").Fix("Set user.name and user.email with git config --global.")
		}
	}
	title := ""
	if at := slices.IndexFunc(l.users, func(each session.Session) bool { return each.ID == request.Session }); at >= 0 {
		title = l.users[at].Title
	}
	if len(l.tips) > 1 {
		title = l.takingIn()
	}
	return identity, l.w.commit(ctx, cmp.Or(strings.TrimSpace(request.Message), title), identity)
}

// merge makes the commit apart, so that the checkout only ever goes forward.
func (l *landing) merge(ctx context.Context, identity []string) (string, error) {
	if holds(ctx, l.home, l.w.tip, l.head) {
		return l.Into + " has all of the work already.", nil
	}
	commit := l.w.tip
	if !slices.Equal(l.bases, []string{l.head}) || l.home.Setting("merge.ff") == "false" {
		arguments := []string{"commit-tree", "-p", l.head, "-p", l.w.tip, "-m", fmt.Sprintf("Merge branch '%s' into %s", l.Branch, l.Into), l.tree}
		sign, err := l.home.Output(ctx, "config", "--type=bool", "--default=false", "commit.gpgsign")
		if sign == "true" {
			arguments = append(arguments, "-S")
		}
		if err == nil {
			commit, err = l.home.OutputOf(ctx, git.Call{Env: identity}, arguments...)
		}
		if err != nil {
			return "", err
		}
	}
	call := git.Call{Finish: true, Env: []string{"GIT_REFLOG_ACTION=merge " + l.Branch}}
	if err := l.home.Run(ctx, call, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit); err != nil {
		return "", err
	}
	done := fmt.Sprintf("Merged into %s: %s changed.", l.Into, files(len(l.Files)))
	if slices.ContainsFunc(l.Files, func(name string) bool { return hasSubmodule(l.t.path, name) }) {
		done += " Run git submodule update there."
	}
	return done, nil
}

// apply works through the copy of the index, so git stops before it writes if a file has changed since the trial.
func (l *landing) apply(ctx context.Context) (string, error) {
	done := "Your checkout has all of the work already."
	if len(l.Files) > 0 {
		call := git.Call{Finish: true, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(l.scratch, "ours")}}
		if err := l.home.Run(ctx, call, "read-tree", "-m", "-u", l.ours, l.tree); err != nil {
			return "", err
		}
		done = fmt.Sprintf("Applied to your checkout: %s changed, and not committed there.", files(len(l.Files)))
	}
	l.t.applied = l.w.tip
	return done, nil
}

func (s *Service) keep(ctx context.Context, l *landing) (string, error) {
	stays, err := s.putAway(ctx, l.t, l.users)
	if stays != "" {
		err = fault.New(fault.Refused, "The worktree stays, since %s.", stays).Fix("Try again.")
	}
	return fmt.Sprintf("The work is on the branch %s, which you can now check out.", l.Branch), err
}

func files(count int) string {
	if count == 1 {
		return "1 file"
	}
	return fmt.Sprint(count, " files")
}

// Mark merges the checkout into the worktree, so that the conflicts can be resolved there. It gives a message that asks the agent to.
func (s *Service) Mark(ctx context.Context, request Request) (ask string, err error) {
	err = s.planned(ctx, request, func(l *landing) error {
		if len(l.Conflicts) == 0 {
			return fault.New(fault.Refused, "%s", cmp.Or(l.Obstacle, "Nothing conflicts. Bring the work back."))
		}
		names := l.conflicted()
		if !l.Resolving {
			if names, err = s.mark(ctx, l, request); err != nil {
				return err
			}
		}
		ask = "I have merged my checkout into your branch, and these files conflict:\n"
		for _, name := range names[:min(len(names), mostShown)] {
			ask += "- " + safetext.Quoted(name, 300) + "\n"
		}
		ask += "\nResolve each so that both your changes and mine work, and leave no conflict markers. Check the result, then git add and git commit."
		return nil
	})
	return ask, err
}

func (s *Service) mark(ctx context.Context, l *landing, request Request) ([]string, error) {
	identity, err := s.commit(ctx, l, request)
	other := l.head
	if err == nil && request.Way == Apply {
		parents := []string{"commit-tree", "-m", "Take in the checkout's uncommitted changes", "-p", l.head}
		if !holds(ctx, l.home, l.bases[0], l.head) { // So that git merges from the same place as the trial did.
			parents = append(parents, "-p", l.bases[0])
		}
		other, err = l.home.OutputOf(ctx, git.Call{Env: identity}, append(parents, l.ours)...)
		l.t.applied = other
	}
	if err == nil {
		err = l.makeRoom(ctx, other)
	}
	if l.t.conflicts = l.conflicted(); err == nil {
		err = s.save(l.t, open)
	}
	if err != nil {
		return nil, err
	}
	// The worktree had no filters when it was made.
	l.w.Trusted = false
	err = l.w.Run(ctx, git.Call{Finish: true, Env: identity}, "merge", "--quiet", "--no-commit", "--no-ff", "--no-autostash", "--no-overwrite-ignore", "-m", l.takingIn(), other)
	if halfway(l.w.Repo) == "merge" {
		err = nil
	}
	return l.t.conflicts, err
}

// makeRoom takes the worktree's untouched copies out of the way of a commit's files, and refuses where anything else is in it.
func (l *landing) makeRoom(ctx context.Context, other string) error {
	listed, err := l.w.Output(ctx, "diff-tree", "-r", "-z", "--name-status", "--no-renames", l.w.tip, other)
	since, unknown := l.w.Output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", l.bases[0], other)
	if err := cmp.Or(err, unknown); err != nil {
		return err
	}
	changes, _ := changesIn(listed)
	brought := setOf(git.Fields(since)) // The others are what the session has deleted.
	maps.DeleteFunc(changes, func(name, change string) bool { return change == "A" && !brought[name] })
	blocked, copied := inTheWay(l.t.path, changes), loadCopies(l.t)
	if own := slices.DeleteFunc(slices.Clone(blocked), func(name string) bool { return copied.untouched(l.t, name) }); len(own) > 0 {
		return fault.New(fault.Refused, "In the worktree, %s is in the way of a file of yours.", someOf(own)).Fix("Have the agent move it elsewhere.")
	}
	for _, name := range blocked {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(l.t.path, name)))
	}
	return err
}

// Resolve hands the conflicts to the session's agent.
func (s *Service) Resolve(ctx context.Context, request Request) error {
	ask, err := s.Mark(ctx, request)
	if err == nil {
		_, err = s.Runner.Send(ctx, request.Session, session.Post{Sender: agent.Owner, MaxMode: agent.Auto, Text: ask})
	}
	return err
}
