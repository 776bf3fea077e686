package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/git"
	"sidepocket/backend/core/agent"
)

// What a person may decide about the repository's hooks. Without a decision they run in the sandbox, or not at all.
const (
	HooksOutside = "outside"
	HooksSkipped = "skip"
)

// Commit is what a person has chosen to commit.
type Commit struct {
	Session int64    `json:"session"`
	Message string   `json:"message"`
	Files   []Chosen `json:"files"`
	Hooks   string   `json:"hooks"`
}

// Chosen is a File as it was shown. Key is the person's yes to committing one that may hold keys.
type Chosen struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	Seen string `json:"seen"`
	Key  bool   `json:"key,omitempty"`
}

// Committed is what came of it. Without a Hash, nothing was committed.
type Committed struct {
	Hash string `json:"hash"`
	// Notice is what the person should know, Output what the hooks printed, and Choices the values of Hooks to offer.
	Notice  string   `json:"notice"`
	Output  string   `json:"output"`
	Choices []string `json:"choices,omitempty"`
}

// commit is one under way. It is built in an index of its own, so that what the person has staged stays out of it, and stays staged.
type commit struct {
	Commit
	*workTree
	service *Service
	session agent.Session
	changes []*change
	// index and messageFile lie in the git folder, which is where hooks in the sandbox can write.
	index, messageFile string
}

// Commit commits the chosen files as they were seen, and nothing else.
func (s *Service) Commit(ctx context.Context, person string, request Commit) (Committed, error) {
	session, err := s.Folder(ctx, person, request.Session)
	if err != nil {
		return Committed{}, err
	}
	if strings.TrimSpace(request.Message) == "" || len(request.Files) == 0 {
		return Committed{}, fault.New(fault.Invalid, "A commit needs a message and a file.").Fix("Write one, and tick the files.")
	}
	w, err := openWorkTree(ctx, session.Folder)
	if err != nil {
		return Committed{}, err
	}
	defer w.root.Close()
	if _, busy := s.committing.LoadOrStore(w.Top, nil); busy {
		return Committed{}, fault.New(fault.Refused, "Another commit is under way in this repository.").Fix("Wait for it.")
	}
	defer s.committing.Delete(w.Top)
	name := filepath.Join(w.Own, "sidepocket-"+rand.Text())
	c := &commit{Commit: request, workTree: w, service: s, session: session, index: name + ".index", messageFile: name + ".message"}
	defer os.Remove(c.index)
	defer os.Remove(c.messageFile)
	if err := cmp.Or(c.choose(ctx), c.checkRepository(ctx)); err != nil {
		return Committed{}, err
	}
	return c.run(ctx)
}

func (c *commit) run(ctx context.Context) (Committed, error) {
	filters, err := c.Filters(ctx, c.paths(every))
	if err != nil {
		return Committed{}, err
	}
	var hooks []string
	if c.Hooks != HooksSkipped {
		hooks = c.Repo.Hooks(git.CommitHooks...)
	}
	if question := c.ask(ctx, hooks, filters); question != nil {
		return *question, nil
	}
	if stop, err := c.stage(ctx, filters != nil); stop != nil || err != nil {
		return *cmp.Or(stop, &Committed{}), err
	}
	if stop, err := c.runHooks(ctx, hooks); stop != nil || err != nil {
		return *cmp.Or(stop, &Committed{}), err
	}
	if err := c.checkRepository(ctx); err != nil {
		return Committed{}, err
	}
	// Cut short, git would leave its locks. Its index must outlast it too.
	toEnd := context.WithoutCancel(ctx)
	call := git.Call{Stdin: strings.NewReader(c.Message), Env: []string{"GIT_INDEX_FILE=" + c.index}, Unfiltered: true, Finish: true}
	if err := c.Run(toEnd, call, "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return Committed{}, fault.New(fault.Failed, "Nothing was committed. %v", err)
	}
	result := Committed{Hash: c.try(ctx, "rev-parse", "--short", "HEAD")}
	paths := strings.NewReader(strings.Join(c.paths(every), "\x00"))
	if err := c.Run(toEnd, git.Call{Stdin: paths, Finish: true}, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		result.Notice = "It is committed, but git still lists those files as staged. Run git reset to clear that. " + err.Error()
	}
	c.finish(ctx, hooks, filters != nil, &result)
	return result, nil
}

var conflictMark = regexp.MustCompile(`(?m)^<{7,} `)

// choose finds the chosen files among the uncommitted ones. A name that is not UTF-8 has come back from the page changed.
func (c *commit) choose(ctx context.Context) error {
	byPath, err := c.uncommitted(ctx)
	if err != nil {
		return err
	}
	for path, each := range byPath {
		if shown := string([]rune(path)); byPath[shown] == nil {
			byPath[shown] = each
		}
	}
	for _, file := range c.Files {
		if file.From != "" {
			c.Files = append(c.Files, Chosen{Path: file.From, Seen: "gone", Key: file.Key})
		}
	}
	for _, file := range c.Files {
		found := byPath[file.Path]
		if found == nil || file.Seen == "" || c.seen(found) != file.Seen {
			return changedSince(file.Path)
		}
		if c.service.IsKey(filepath.Join(c.session.Folder, found.Path)) && found.last().exists && !file.Key {
			return fault.New(fault.Refused, "%s may hold keys or passwords.", file.Path).Fix("Leave it out, or tick it yourself.")
		}
		if found.conflicted {
			if data, _ := readDisk(c.session.Folder, found.Path, largestCompared); conflictMark.Match(data) { // One that is gone has none.
				return fault.New(fault.Refused, "%s still has the marks of a conflict.", file.Path).Fix("Resolve it, or ask the agent to.")
			}
		}
		found.Seen, c.changes = file.Seen, append(c.changes, found)
	}
	return nil
}

func changedSince(path string) error {
	return fault.New(fault.Refused, "%s has changed since it was shown, so nothing was committed.", path).Fix("Look at it again, and commit.")
}

func (c *commit) checkRepository(ctx context.Context) error {
	if c.try(ctx, "var", "GIT_AUTHOR_IDENT") == "" || c.try(ctx, "var", "GIT_COMMITTER_IDENT") == "" {
		return fault.New(fault.Invalid, "Git does not know your name and e-mail address, which a commit carries.").
			Fix("In a terminal, run `git config --global user.name \"Your Name\"` and `git config --global user.email you@example.com`, then commit again.")
	}
	if lock := filepath.Join(c.Own, "index.lock"); folder.Exists(lock) {
		return fault.New(fault.Refused, "Another git command is at work in this repository.").Fix("Wait for it. If none is, delete %s.", lock)
	}
	if c.commitOf(ctx, "HEAD") != c.head || c.try(ctx, "branch", "--show-current") != c.branch {
		return fault.New(fault.Refused, "The branch has moved meanwhile, so nothing was committed.").Fix("Look at the changes again, and commit.")
	}
	// A hook in the sandbox could have put a link there, through which git would write outside it.
	for _, path := range []string{c.index, c.messageFile, filepath.Join(c.Own, "COMMIT_EDITMSG"), filepath.Join(c.Own, "logs", "HEAD"), filepath.Join(c.Common, "logs", "refs", "heads", c.branch)} {
		if folder.Resolve("", path) != path {
			return fault.New(fault.Refused, "%s leads elsewhere through a link, so nothing was committed.", path).Fix("Remove the link, or commit in a terminal if it is yours.")
		}
	}
	return nil
}

// paths gives those of some chosen files, from the top of the work tree.
func (c *commit) paths(wanted func(*change) bool) (paths []string) {
	for _, each := range c.changes {
		if wanted(each) {
			paths = append(paths, c.prefix+each.Path)
		}
	}
	return paths
}

// inIndex runs git on the commit's own index. No file gets there without its filter: see stage.
func (c *commit) inIndex(ctx context.Context, input string, arguments ...string) (string, error) {
	return c.OutputOf(ctx, git.Call{Stdin: strings.NewReader(input), Env: []string{"GIT_INDEX_FILE=" + c.index}, Unfiltered: true}, arguments...)
}

func every(*change) bool { return true }

func records(paths []string) string { return strings.Join(append(paths, ""), "\x00") }

// stage builds the index: the last commit, or the merge that is under way, with the chosen files.
func (c *commit) stage(ctx context.Context, filtered bool) (stop *Committed, err error) {
	// A copy spares git reading every file. It keeps the time, by which git tells which of its entries it can trust.
	if info, missing := os.Stat(filepath.Join(c.Own, "index")); missing == nil {
		data, unread := os.ReadFile(filepath.Join(c.Own, "index"))
		err = cmp.Or(unread, os.WriteFile(c.index, data, 0o600), os.Chtimes(c.index, info.ModTime(), info.ModTime()))
	}
	merging := slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(name string) bool { return folder.Exists(filepath.Join(c.Own, name)) })
	if err == nil && c.head == "" {
		_, err = c.inIndex(ctx, "", "read-tree", "--empty")
	} else if err == nil && !merging {
		_, err = c.inIndex(ctx, "", "read-tree", "--reset", c.head)
	}
	if err == nil {
		_, err = c.inIndex(ctx, records(c.paths(func(each *change) bool { return !each.last().exists })), "update-index", "--force-remove", "-z", "--stdin")
	}
	if present := records(c.paths(func(each *change) bool { return each.last().exists })); err == nil && filtered {
		stop, err = c.stageFiltered(ctx, present)
	} else if err == nil {
		_, err = c.inIndex(ctx, present, "update-index", "--add", "--replace", "-z", "--stdin")
	}
	if err != nil || stop != nil {
		return stop, err
	}
	for _, each := range c.changes {
		if c.seen(each) != each.Seen {
			return nil, changedSince(each.Path)
		}
	}
	staged, err := c.inIndex(ctx, "", "diff", "--cached", "--name-only", "--no-renames", "-z")
	chosen := setOf(c.paths(every))
	for _, path := range git.Fields(staged) {
		if !chosen[path] && merging {
			return nil, fault.New(fault.Refused, "A merge is under way, and its commit must hold %s too.", path).Fix("Tick all of its files, or finish it in a terminal.")
		} else if !chosen[path] {
			return nil, fault.New(fault.Refused, "The commit would have to change %s too.", path).Fix("Tick that as well.")
		}
	}
	if err == nil && staged == "" && !merging {
		err = fault.New(fault.Invalid, "To git, those files are as they were in the last commit.").Fix("There is nothing to commit.")
	}
	return nil, err
}
