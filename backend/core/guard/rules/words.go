package rules

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/secret"
)

// word is one argument as the program will get it. The zero value is any number of arguments that only running would tell.
type word struct {
	text  string
	known bool
	// found marks a stand-in for the files that find or a listing will name.
	found bool
	// names holds the patterns of a stand-in for files at any depth of its folder.
	names []string
	// glob is the pattern that the word came from, if any.
	glob string
}

func literal(text string) word { return word{text: text, known: true} }

// words expands arguments, and judges the commands inside them.
func (j *judge) words(sources []*syntax.Word) (words []word) {
	for _, each := range sources {
		if !j.spend() || !j.certain(each.Parts) || namesOtherHome(each) {
			words = append(words, j.uncertain(each))
			continue
		}
		words = append(words, j.fields(each)...)
	}
	return words
}

// uncertain judges what can be seen of a word that only running would tell.
func (j *judge) uncertain(source *syntax.Word) word {
	if printsCommit(source.Parts) {
		return word{text: "HEAD", known: true, found: true}
	}
	if seen := outline(source.Parts); strings.Contains(seen, "/") && len(seen) < maxPath && j.places.IsKey(seen) {
		j.note(peeks, "The command names %s, which may hold keys or passwords.", quote(seen))
	}
	return word{}
}

// outline is a word's fixed text, with … for the rest.
func outline(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(outline(p.Parts))
		default:
			text.WriteString("…")
		}
	}
	return text.String()
}

// printsCommit recognises $(git merge-base ...), which is a hash and so neither an option nor a path elsewhere.
func printsCommit(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	switch p := parts[0].(type) {
	case *syntax.DblQuoted:
		return printsCommit(p.Parts)
	case *syntax.CmdSubst:
		if len(p.Stmts) == 1 && len(p.Stmts[0].Redirs) == 0 {
			c, ok := p.Stmts[0].Cmd.(*syntax.CallExpr)
			return ok && len(c.Args) == 4 && c.Args[0].Lit() == "git" && c.Args[1].Lit() == "merge-base"
		}
	}
	return false
}

func (j *judge) fields(source *syntax.Word) (words []word) {
	var patterns []string
	for pattern, err := range expand.FieldsSeq(j.config(), source) {
		if err != nil || !j.spend() {
			return []word{{}}
		}
		patterns = append(patterns, pattern)
	}
	glob := ""
	for _, pattern := range patterns {
		if words = append(words, literal(pattern)); strings.ContainsAny(pattern, "*?[") && glob == "" {
			glob = pattern
		}
	}
	if glob == "" {
		return words
	}

	config, globbed := j.config(), false
	config.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
		if globbed = true; !j.spend() || j.leadsAway(folder.Native(dir)) {
			return nil, fs.ErrNotExist
		}
		return os.ReadDir(dir)
	}
	var matches []string
	var err error
	if native := folder.Native(glob); native != glob && filepath.IsAbs(native) {
		matches, globbed = j.globOnWindows(patterns), true
	} else {
		matches, err = expand.Fields(config, source)
	}
	switch {
	case !globbed:
		return words
	case err != nil || (j.dir == "" && !filepath.IsAbs(folder.Native(glob))):
		return []word{{}}
	}
	for part := range strings.SplitSeq(glob, "/") {
		if parent, _ := path.Match(strings.ReplaceAll(part, "[!", "[^"), ".."); parent && part != ".." && part[0] == '.' {
			j.note(peeks, "In older shells %s also matches the folder above.", quote(glob))
		}
	}
	words = nil
	for _, match := range matches {
		if !j.spend() {
			return []word{{}}
		}
		words = append(words, word{text: filepath.ToSlash(match), known: true, glob: glob})
	}
	return words
}

// globOnWindows matches patterns such as /c/Users/*, which the expander would take from the current folder.
// It may find more than bash: hidden files, and matches for what was quoted.
func (j *judge) globOnWindows(patterns []string) (matches []string) {
	for _, pattern := range patterns {
		var found []string
		if native, ok := j.absolute(literal(strings.ReplaceAll(pattern, "[!", "[^"))); ok && strings.Count(pattern, "*") <= mostStars {
			found, _ = filepath.Glob(native) // A malformed pattern stands for itself, as one without a match does.
		} else {
			j.note(unknown, "What %s matches is not known in advance.", quote(pattern))
		}
		if found == nil {
			found = []string{pattern}
		}
		matches = append(matches, found...)
	}
	return matches
}

// mostStars keeps globOnWindows from listing a whole disk.
const mostStars = 2

// value expands a word that is neither split nor globbed.
func (j *judge) value(source *syntax.Word) word {
	if source == nil {
		return literal("")
	}
	if !j.certain(source.Parts) || namesOtherHome(source) {
		return word{}
	}
	text, err := expand.Literal(j.config(), source)
	// The expander leaves backslashes here that bash would remove.
	return word{text: text, known: err == nil && !strings.Contains(text, `\`)}
}

func (j *judge) document(source *syntax.Word) word {
	if source == nil {
		return literal("")
	}
	if !j.certain(source.Parts) {
		return word{}
	}
	text, err := expand.Document(j.config(), source)
	return word{text: text, known: err == nil}
}

func (j *judge) config() *expand.Config {
	return &expand.Config{Env: expand.FuncEnviron(func(name string) string {
		if name == "PWD" {
			return j.dir
		}
		return j.vars[name]
	})}
}

// namesOtherHome recognises ~user, ~+ and ~-.
func namesOtherHome(source *syntax.Word) bool {
	if len(source.Parts) == 0 {
		return false
	}
	first, ok := source.Parts[0].(*syntax.Lit)
	return ok && len(first.Value) > 1 && first.Value[0] == '~' && first.Value[1] != '/'
}

// certain judges the commands inside a word, and reports whether its text can be worked out.
func (j *judge) certain(parts []syntax.WordPart) bool {
	certain := true
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
		case *syntax.DblQuoted:
			certain = j.certain(p.Parts) && certain
		case *syntax.ParamExp:
			certain = j.parameter(p) && certain
		case *syntax.CmdSubst:
			j.apart(func() { j.stmts(p.Stmts) })
			certain = false
		case *syntax.ProcSubst:
			j.apart(func() { j.stmts(p.Stmts) })
			certain = false
		default:
			j.note(acts, "%s cannot be shown to be read-only.", source(&syntax.Word{Parts: []syntax.WordPart{part}}))
			j.within(part)
			certain = false
		}
	}
	return certain
}

// parameter accepts $name and the forms that trim it, check it or give a default. Others can assign, or evaluate a value as code.
func (j *judge) parameter(p *syntax.ParamExp) bool {
	trims := p.Exp == nil || among("% %% # ## :? ? :- -", p.Exp.Op.String())
	if p.Param == nil || p.Excl || p.Index != nil || p.Slice != nil || p.Repl != nil || !trims {
		j.note(acts, "%s cannot be shown to be read-only.", source(&syntax.Word{Parts: []syntax.WordPart{p}}))
		j.within(p)
		return false
	}
	value, known := j.vars[p.Param.Value]
	if !known && secret.InVariable(p.Param.Value, os.Getenv(p.Param.Value)) {
		j.note(exposes, "The variable %s may hold a key or a password.", quote(p.Param.Value))
	}
	j.steps += len(value) >> 6 // Doubling a variable again and again must meet the limit before it fills the memory.
	known = known || (p.Param.Value == "PWD" && j.dir != "")
	if p.Exp != nil && p.Exp.Word != nil {
		known = j.certain(p.Exp.Word.Parts) && known
	}
	return known && j.spend()
}
