package folder

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Ignores returns a function that reports whether git would ignore a folder below dir. It reads each file of rules once,
// when first needed, and is safe for concurrent use.
func Ignores(dir string) func(below string) bool {
	top := sync.OnceValue(func() string { return Lineage(dir)[0] })
	exclude := sync.OnceValue(func() string { return filepath.Join(CommonGitDir(top()), "info", "exclude") })
	var read sync.Map
	rulesIn := func(file string, domain []string) []gitignore.Pattern {
		cached, _ := read.Load(file)
		rules, found := cached.([]gitignore.Pattern)
		if !found {
			rules = readRules(file, slices.Clip(domain))
			read.Store(file, rules)
		}
		return rules
	}
	return func(below string) bool {
		name, _ := Within(top(), below)
		parts := strings.Split(filepath.ToSlash(name), "/")
		rules, at := slices.Clone(rulesIn(exclude(), nil)), top()
		for i, part := range parts {
			rules = append(rules, rulesIn(filepath.Join(at, ".gitignore"), parts[:i])...)
			at = filepath.Join(at, part)
		}
		return gitignore.NewMatcher(rules).Match(parts, true)
	}
}
