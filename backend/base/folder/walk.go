package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"sidepocket/backend/base/textfile"
)

// Walk visits, in name order, each file and link below dir that git would not ignore. It never enters .git,
// follows no link, and skips folders that it cannot read. name is relative to dir, with forward slashes.
// visit may return fs.SkipAll to end the walk early. ignored counts the files and folders that it passed by.
func Walk(ctx context.Context, dir string, visit func(name string, entry fs.DirEntry) error) (ignored int, err error) {
	lineage := Lineage(dir)
	rules := readRules(filepath.Join(CommonGitDir(lineage[0]), "info", "exclude"), nil)
	var domain []string
	for i, above := range lineage[:len(lineage)-1] {
		rules = append(rules, readRules(filepath.Join(above, ".gitignore"), domain)...)
		domain = append(slices.Clip(domain), filepath.Base(lineage[i+1]))
	}
	if len(domain) > 0 && gitignore.NewMatcher(rules).Match(domain, true) {
		rules = nil // Whoever names an ignored folder wants to look inside it.
	}
	w := walker{visit: visit, depth: len(domain), ignored: &ignored}
	if err = w.in(lineage[0], 0).walk(ctx, dir, domain, rules); errors.Is(err, fs.SkipAll) {
		err = nil
	}
	return ignored, err
}

type walker struct {
	visit func(string, fs.DirEntry) error
	// depth is how far the walk's folder is below the git root, which rules are relative to.
	depth   int
	ignored *int
	// tracks reports whether the nearest repository holds a path, which no rule then hides.
	tracks func(path []string) bool
}

func (w walker) in(top string, depth int) walker {
	names := sync.OnceValue(func() map[string]bool { return tracked(top) })
	w.tracks = func(path []string) bool { return names()[strings.Join(path[depth:], "/")] }
	return w
}

func (w walker) walk(ctx context.Context, dir string, domain []string, rules []gitignore.Pattern) error {
	entries, err := os.ReadDir(dir)
	if err != nil && len(domain) == w.depth {
		return err
	}
	if len(domain) > w.depth && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		w = w.in(dir, len(domain))
	}
	rules = append(slices.Clip(rules), readRules(filepath.Join(dir, ".gitignore"), domain)...)
	ignored := gitignore.NewMatcher(rules)
	for _, entry := range entries {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		path := append(slices.Clip(domain), entry.Name())
		if strings.EqualFold(entry.Name(), ".git") {
			continue
		}
		if ignored.Match(path, entry.IsDir()) && !w.tracks(path) {
			*w.ignored++
			continue
		}
		if entry.IsDir() {
			err = w.walk(ctx, filepath.Join(dir, entry.Name()), path, rules)
		} else {
			err = w.visit(strings.Join(path[w.depth:], "/"), entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readRules(path string, domain []string) []gitignore.Pattern {
	text, _ := textfile.Read(path) // Like git, go on with the rules that can be read.
	var rules []gitignore.Pattern
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			rules = append(rules, gitignore.ParsePattern(line, domain))
		}
	}
	return rules
}
