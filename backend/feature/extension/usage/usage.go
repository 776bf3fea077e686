// Package usage reads a drop-in's code, and runs none of it, to say what it declares and what it uses that is not here.
package usage

import (
	_ "embed" // For members.txt.
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja/parser"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/extension/js"
)

// membersText has a line for each object and package, with its members. Tests hold it to the truth.
//
//go:embed members.txt
var membersText string

// Members gives the members by the name of what has them. A package's name follows "import ", and "*" stands for any member.
var Members = sync.OnceValue(func() map[string][]string {
	members := map[string][]string{}
	for line := range strings.Lines(membersText) {
		names, list, _ := strings.Cut(line, ": ")
		for name := range strings.SplitSeq(names, ", ") {
			members[name] = strings.Fields(list)
		}
	}
	return members
})

// AbsentGlobals lists the globals of Node that the runtime does not have.
func AbsentGlobals() []string { return Members()["absent"] }

// The kinds of declaration, in the order that they are shown.
const (
	Tools    = "Tools"
	Wraps    = "Wraps the tools"
	Sections = "Prompt sections"
	Hooks    = "Hooks"
	Commands = "Commands"
	Tasks    = "Tasks"
	Routes   = "Routes"
	Window   = "In the window"
	Reaches  = "Reaches"
)

const mostNames = 60

// Report is what the code shows. A name that is only computed as it runs is not in it.
type Report struct {
	Missing  []string      `json:"missing"`
	Declares []Declaration `json:"declares"`
	// Problem says why the code, or a part of it, could not be read.
	Problem string `json:"problem"`
}

// Declaration is the names of one kind.
type Declaration struct {
	Kind  string   `json:"kind"`
	Names []string `json:"names"`
}

// Declare adds names that it does not have yet.
func (r *Report) Declare(kind string, names ...string) {
	if len(names) == 0 {
		return
	}
	index := slices.IndexFunc(r.Declares, func(d Declaration) bool { return d.Kind == kind })
	if index < 0 {
		index, r.Declares = len(r.Declares), append(r.Declares, Declaration{Kind: kind})
	}
	r.Declares[index].Names = added(r.Declares[index].Names, names...)
	order := []string{Tools, Wraps, Sections, Hooks, Commands, Tasks, Routes, Window, Reaches}
	slices.SortFunc(r.Declares, func(a, b Declaration) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
}

func added(list []string, names ...string) []string {
	for _, name := range names {
		if name = safetext.Line(name, 80); len(list) < mostNames && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// Read reads a module, with what it imports and its browser module.
func Read(entry string) Report {
	report := Report{Missing: []string{}, Declares: []Declaration{}}
	client := read(&report, entry, "host", "web")
	if client != "" && filepath.IsLocal(client) {
		path := filepath.Join(filepath.Dir(entry), client)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, "index.js")
		}
		read(&report, path, "pocket")
	}
	return report
}

// read follows the arguments of a file's default export, and gives the name of its browser module.
func read(report *Report, entry string, arguments ...string) (client string) {
	bundle, err := js.Flatten(entry)
	if err != nil {
		report.Problem = err.Error()
		return ""
	}
	program, err := parser.ParseFile(nil, "", bundle.Code, 0, parser.WithDisableSourceMaps)
	if err != nil {
		report.Problem = err.Error()
		return ""
	}
	r := &reader{report: report, arguments: arguments, inWindow: arguments[0] == "pocket", made: map[any]*value{}, scopes: map[any]*scope{}}
	r.follow(program)
	return r.client
}
