// Package mask knows the secrets that work in a folder could come across: those of variables, of key files, and of key files in git.
package mask

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
)

const mostFolders, mostVariables = 32, 10_000

// Service remembers what it has found, so that asking again is cheap.
type Service struct {
	// IsKey reports whether a file may hold keys or passwords.
	IsKey func(path string) bool
	// SignIns lists the variables that hold the app's sign-ins, which are secret under any name.
	SignIns func() []string
	Getenv  func(string) string
	// DataDir is left out of a folder that holds it.
	DataDir string
	// Hidden gives the values that extensions hide in a session, which no leave shows. It may be nil.
	Hidden func(agent.Session) secret.Set

	mu sync.Mutex // guards the rest
	// variables holds the secrets of every environment so far, since a subagent or a later turn may not have the same. seen lists the pairs looked at.
	variables secret.Set
	seen      map[string]bool
	turn      int64
	// folders has the one last used at its end.
	folders []*keys
}

// Call is what the secrets are wanted for.
type Call struct {
	// Access names the key files that a person has let the call read.
	Access agent.Access
	// Git is true where the output may come from git, and Text may then name a repository of the folder.
	Git  bool
	Text string
	// OpensNoKey is true for a call that reads a key file only with leave.
	OpensNoKey bool
	// Writes lists the files that the call has changed.
	Writes []string
}

// Command describes a command line that the gate has admitted.
func Command(text string, admission agent.Admission) Call {
	// Only a command that the guard has read in full is known not to run git.
	git := (!admission.ReadOnly && !admission.Reach.Complete) || strings.Contains(text, "git")
	return Call{Access: admission.Access, Git: git, Text: text, Writes: admission.Reach.Writes}
}

// For gives the secrets to keep out of a call's output.
func (s *Service) For(ctx context.Context, session agent.Session, call Call) secret.Set {
	return s.withHidden(session, s.found(ctx, session, call))
}

// withHidden lets a hidden value keep its own label, where a variable or a key file holds it too.
func (s *Service) withHidden(session agent.Session, found secret.Set) secret.Set {
	if s.Hidden == nil {
		return found
	}
	hidden := s.Hidden(session)
	return append(slices.DeleteFunc(found, func(each secret.Secret) bool {
		return slices.ContainsFunc(hidden, func(other secret.Secret) bool { return other.Value == each.Value })
	}), hidden...)
}

func (s *Service) found(ctx context.Context, session agent.Session, call Call) secret.Set {
	variables, keys := s.use(session)
	inFiles := keys.look(ctx, session.Turn, call)
	all := slices.Concat(variables, inFiles)
	// The question about a run outside the sandbox names no file.
	if call.Access.Outside || (!call.Access.Keys && len(call.Access.Read) == 0) {
		return all
	}
	// By value, since a variable or another file may hold the same.
	allowed := map[string]bool{}
	opened := slices.DeleteFunc(slices.Clone(call.Access.Read), func(path string) bool { return !s.IsKey(path) })
	for _, path := range opened {
		for _, each := range secretsOf(path) {
			allowed[each.Value] = true
		}
	}
	if call.Access.Keys {
		opened = append(opened, session.Folder)
	}
	for _, each := range inFiles {
		if slices.ContainsFunc(opened, func(path string) bool { return folder.Holds(path, each.File) }) {
			allowed[each.Value] = true
		}
	}
	return slices.DeleteFunc(all, func(each secret.Secret) bool { return allowed[each.Value] })
}

// Committed gives, for each work tree that For has read, the paths of each blob that is a key file with a secret.
func (s *Service) Committed(session agent.Session) map[string]map[string][]string {
	_, keys := s.use(session)
	return keys.known.Load().committed
}

// ForTurn is For with one look at the folder a turn, for text that was read when the turn began.
func (s *Service) ForTurn(ctx context.Context, session agent.Session) secret.Set {
	variables, keys := s.use(session)
	if known := keys.known.Load(); known.turn >= session.Turn {
		return s.withHidden(session, slices.Concat(variables, known.secrets))
	}
	return s.withHidden(session, slices.Concat(variables, keys.look(ctx, session.Turn, Call{})))
}

func (s *Service) use(session agent.Session) (secret.Set, *keys) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen == nil || len(s.seen) > mostVariables {
		s.variables, s.seen, s.turn = nil, map[string]bool{}, -1
	}
	pairs := append(os.Environ(), session.Env...)
	if s.turn != session.Turn {
		s.turn = session.Turn
		for _, name := range s.SignIns() {
			value := s.Getenv(name)
			if !secret.InVariable(name, "") {
				name += "_KEY"
			}
			pairs = append(pairs, name+"="+value)
		}
	}
	for _, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); !s.seen[pair] {
			s.seen[pair], s.variables = true, append(s.variables, secret.OfVariable(name, value)...)
		}
	}

	var k *keys
	if i := slices.IndexFunc(s.folders, func(k *keys) bool { return k.dir == session.Folder }); i >= 0 {
		k = s.folders[i]
		s.folders = slices.Delete(s.folders, i, i+1)
	} else {
		k = newKeys(s, session.Folder)
	}
	if s.folders = append(s.folders, k); len(s.folders) > mostFolders {
		s.folders = slices.Delete(s.folders, 0, 1)
	}
	return s.variables, k
}
