package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits a command is not analysed, and asks.
const (
	maxBytes = 128 << 10
	// maxNesting counts statements within statements, and commands within wrappers.
	maxNesting = 64
	// maxSteps counts statements, words and the folders that globs read, over all rounds of all loops.
	maxSteps = 50_000
	// maxDirs is how many working folders a script may be in at one point.
	maxDirs = 8
)

// judge follows a script as bash would, without running it, and collects what it finds.
type judge struct {
	places Places
	found  findings
	scope
	// dir is the working folder for the command being judged, or "" when that is unknown.
	dir   string
	stdin input
	// cdMayFail is set by a cd whose folder may be missing by then.
	cdMayFail bool
	// downloads is set once the script has fetched something.
	downloads bool
	// defining holds the functions whose bodies are being judged.
	defining       []string
	nesting, steps int
}

// scope is what is known of the shell at one point. Its fields are replaced, never changed, so a copy is a snapshot.
type scope struct {
	// dirs lists where the shell may be; "" stands for anywhere.
	dirs []string
	// vars holds the variables whose value is certain.
	vars map[string]string
}

// input is what is known of a command's standard input.
type input struct {
	// text is a here-document or a here-string.
	text word
	// listing is true for names of files in the folder.
	listing bool
}

func judgeCommand(places Places, command string) (found findings) {
	j := &judge{places: places, scope: scope{dirs: []string{places.Folder}, vars: map[string]string{}}}
	if places.Home != "" {
		j.vars["HOME"] = places.Home
	}
	defer func() {
		// The expander panics on some valid shell, such as a pattern that is not UTF-8.
		if recover() != nil {
			j.note(risky, "The command could not be checked.")
		}
		found = j.found
	}()
	j.script(command)
	return found
}

func (j *judge) note(c concern, format string, args ...any) {
	j.found.add(c, fmt.Sprintf(format, args...))
}

func (j *judge) script(text string) {
	if len(text) > maxBytes {
		j.note(risky, "The command is longer than %d KiB, too long to check.", maxBytes>>10)
		return
	}
	// The parser drops these, and bash does not, so the two would see different commands.
	if strings.ContainsAny(text, "\r\x00") {
		j.note(unparsed, "The command holds a carriage return or a zero byte.")
	}
	// Bash runs the statements that come before a syntax error, so they count.
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser(syntax.Variant(syntax.LangBash)).StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			j.note(unparsed, "The command cannot be parsed: %s.", quote(err.Error()))
		} else {
			stmts = append(stmts, stmt)
		}
	}
	j.stmts(stmts)
}

// spend counts one step, and reports whether the limits allow it.
func (j *judge) spend() bool {
	if j.steps++; j.steps > maxSteps || j.nesting > maxNesting {
		j.found.add(risky, "The command is too large or too deeply nested to check.")
		return false
	}
	return true
}

func (j *judge) nested(work func()) {
	if j.nesting++; j.spend() {
		work()
	}
	j.nesting--
}

// merge widens what is known to cover another way that the script may have come.
func (j *judge) merge(other scope) {
	if j.dirs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.dirs, other.dirs)))); len(j.dirs) > maxDirs {
		j.dirs = []string{""}
	}
	j.vars = maps.Clone(j.vars)
	maps.DeleteFunc(j.vars, func(name, value string) bool {
		theirs, known := other.vars[name]
		return !known || theirs != value
	})
}

// maybe judges work that may or may not run.
func (j *judge) maybe(work func()) {
	before := j.scope
	work()
	j.merge(before)
}

// apart judges work that runs in a shell of its own.
func (j *judge) apart(work func()) {
	before, dir, cdMayFail := j.scope, j.dir, j.cdMayFail
	work()
	j.scope, j.dir, j.cdMayFail = before, dir, cdMayFail
}

// everywhere judges work once for each folder that the shell may be in.
func (j *judge) everywhere(work func()) {
	before := j.scope
	var after scope
	for i, dir := range before.dirs {
		j.scope, j.dir = scope{dirs: []string{dir}, vars: before.vars}, dir
		if work(); i > 0 {
			j.merge(after)
		}
		after = j.scope
	}
}

func (j *judge) stmts(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		j.stmt(stmt)
	}
}

// stmt judges a chain of && with each link assuming that the one before succeeded, and then allows for its ending anywhere.
func (j *judge) stmt(stmt *syntax.Stmt) {
	var links []*syntax.Stmt
	before, background := j.scope, stmt.Background
	for {
		chain, ok := stmt.Cmd.(*syntax.BinaryCmd)
		if !ok || chain.Op != syntax.AndStmt || stmt.Negated || len(stmt.Redirs) > 0 {
			break
		}
		links, stmt = append(links, chain.Y), chain.X
	}
	var exits []scope
	for _, link := range slices.Backward(append(links, stmt)) {
		start := j.scope
		j.cdMayFail = false
		j.nested(func() { j.link(link) })
		if link.Negated {
			j.merge(start)
		}
		if exits = append(exits, j.scope); j.cdMayFail {
			exits = append(exits, start)
		}
	}
	for _, exit := range exits {
		j.merge(exit)
	}
	if background {
		j.scope = before
	}
}

func (j *judge) link(stmt *syntax.Stmt) {
	stdin, start := j.stdin, j.scope
	for _, redirect := range stmt.Redirs {
		j.everywhere(func() { j.redirect(redirect) })
	}
	j.command(stmt.Cmd)
	if j.stdin = stdin; len(stmt.Redirs) > 0 && slices.ContainsFunc(stmt.Redirs, opensFile) {
		j.merge(start) // A file that cannot be opened skips the command.
	}
}

func (j *judge) command(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		j.everywhere(func() { j.simple(c) })
	case *syntax.BinaryCmd:
		j.binary(c)
	case *syntax.Block:
		j.stmts(c.Stmts)
	case *syntax.Subshell:
		j.apart(func() { j.stmts(c.Stmts) })
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			j.maybe(func() { j.stmts(c.Cond) })
			j.maybe(func() { j.stmts(c.Then) })
		}
	case *syntax.WhileClause:
		j.repeat(slices.Concat(c.Cond, c.Do))
	case *syntax.ForClause:
		j.forLoop(c)
	case *syntax.CaseClause:
		j.everywhere(func() { j.value(c.Word) })
		for _, item := range c.Items {
			j.everywhere(func() { j.words(item.Patterns) })
			j.maybe(func() { j.stmts(item.Stmts) })
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			j.stmt(c.Stmt)
		}
	case *syntax.FuncDecl:
		j.function(c)
	case *syntax.DeclClause:
		j.note(acts, "%s changes how later commands run.", quote(c.Variant.Value))
		for _, assign := range c.Args {
			j.everywhere(func() { j.assign(assign) })
		}
	default:
		// Arithmetic and [[ ]] evaluate the text of variables, which can run commands.
		j.note(acts, "%s cannot be shown to be read-only.", source(command))
		j.within(command)
	}
}

func (j *judge) binary(c *syntax.BinaryCmd) {
	if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		j.stmt(c.X)
		j.maybe(func() { j.stmt(c.Y) })
		return
	}
	j.apart(func() { j.stmt(c.X) })
	j.stdin = input{listing: c.Op == syntax.Pipe && listsFiles(c.X)}
	j.apart(func() { j.stmt(c.Y) })
}

// within judges the statements inside a node that is otherwise not understood.
func (j *judge) within(node syntax.Node) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		stmt, ok := inner.(*syntax.Stmt)
		if ok {
			j.apart(func() { j.stmt(stmt) })
		}
		return !ok
	})
}

func (j *judge) function(c *syntax.FuncDecl) {
	j.note(acts, "The command defines a function, which can stand in for any program.")
	if c.Name == nil {
		j.within(c)
		return
	}
	j.defining = append(j.defining, c.Name.Value)
	j.maybe(func() {
		// The body runs later, when variables may hold anything.
		j.vars = maps.Clone(j.vars)
		maps.DeleteFunc(j.vars, func(name, _ string) bool { return name != "HOME" })
		j.stmt(c.Body)
	})
	j.defining = j.defining[:len(j.defining)-1]
}

func source(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // A node that cannot be printed is shown empty.
	return quote(text.String())
}
