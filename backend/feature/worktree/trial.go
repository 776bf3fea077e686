package worktree

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/git"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
)

// Conflict is a file that both sides have changed.
type Conflict struct {
	Path string `json:"path"`
	// Hunks is the first few places. It is empty where there are no lines to show, as in a picture, a key file or a file that one side deleted.
	Hunks []Hunk `json:"hunks"`
}

func pathOf(c Conflict) string { return c.Path }

// Hunk is what each side has at one place.
type Hunk struct {
	Yours  string `json:"yours"`
	Theirs string `json:"theirs"`
}

const mostHunks, mostHunkBytes, mostShown = 3, 1500, 50

var hunkPattern = regexp.MustCompile(`(?ms)^<{7,} [^\n]*\n(.*?)(?:^\|{7,} .*?)?^={7,}\n(.*?)^>{7,} `)

// conflictsIn reads the marked places of some files in a folder.
func (s *Service) conflictsIn(dir string, names []string) (conflicts []Conflict) {
	for i, name := range names {
		conflict := Conflict{Path: name, Hunks: []Hunk{}}
		if path := filepath.Join(dir, name); i < mostShown && !s.Places.IsKey(path) {
			for _, match := range hunkPattern.FindAllStringSubmatch(textOf(path), mostHunks) {
				conflict.Hunks = append(conflict.Hunks, Hunk{safetext.Middle(match[1], mostHunkBytes), safetext.Middle(match[2], mostHunkBytes)})
			}
		}
		conflicts = append(conflicts, conflict)
	}
	return conflicts
}

// textOf is "" for a link, and for a file that is not text.
func textOf(path string) (text string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		text, _ = textfile.Read(path)
	}
	return text
}

// trial is the outcome of a merge that has touched no work tree.
type trial struct {
	// tree is "" when there are conflicts.
	tree      string
	conflicts []Conflict
	// changes gives each other file that would differ from ours a letter: A if it is added, and D if it is deleted.
	changes map[string]string
}

// try merges in an empty folder with an index of its own. Git's merge-tree, which needs neither, takes a base only from 2.40.
func (s *Service) try(ctx context.Context, home *git.Repo, scratch string, bases []string, ours, theirs string) (result trial, err error) {
	repo := *home
	repo.Trusted = false
	if repo.Top, err = os.MkdirTemp(scratch, "trial"); err != nil {
		return result, err
	}
	call := git.Call{Env: []string{"GIT_INDEX_FILE=" + repo.Top + ".index"}}
	if err := repo.Run(ctx, call, "read-tree", ours); err != nil {
		return result, err
	}
	merged := repo.Run(ctx, call, slices.Concat([]string{"merge-recursive"}, bases, []string{"--", ours, theirs})...)
	if merged != nil && git.ExitCode(merged) != 1 {
		return result, merged
	}
	listed, err := repo.OutputOf(ctx, call, "diff-index", "--cached", "-z", "--name-status", "--no-renames", ours)
	var unmerged []string
	result.changes, unmerged = changesIn(listed)
	switch result.conflicts = s.conflictsIn(repo.Top, unmerged); {
	case err != nil || unmerged != nil:
		return result, err
	case merged != nil:
		return result, merged
	}
	result.tree, err = repo.OutputOf(ctx, call, "write-tree")
	return result, err
}

// changesIn reads the output of --name-status -z.
func changesIn(listed string) (changes map[string]string, unmerged []string) {
	changes = map[string]string{}
	for pair := range slices.Chunk(git.Fields(listed), 2) {
		if pair[0] == "U" {
			unmerged = append(unmerged, pair[1])
		} else if len(pair) == 2 {
			changes[pair[1]] = pair[0]
		}
	}
	return changes, unmerged
}

// mergeBases gives the commits from which the first has parted with all of the others.
func mergeBases(ctx context.Context, repo *git.Repo, commits ...string) ([]string, error) {
	found, err := repo.Output(ctx, append([]string{"merge-base", "--all"}, commits...)...)
	if git.ExitCode(err) == 1 {
		err = nil
	}
	return strings.Fields(found), err
}

// holds reports whether one of some commits is, or comes from, another.
func holds(ctx context.Context, repo *git.Repo, ancestor string, commits ...string) bool {
	bases, _ := mergeBases(ctx, repo, append([]string{ancestor}, commits...)...) // One that git has pruned is in none.
	return slices.Equal(bases, []string{ancestor})
}
