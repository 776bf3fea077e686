package rules

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// launchers are the program:verb pairs that run the rest of their arguments as a command.
const launchers = "uv:run poetry:run pipenv:run pdm:run hatch:run pixi:run conda:run mamba:run micromamba:run " +
	"npm:exec pnpm:exec yarn:exec bundle:exec mise:exec asdf:exec"

func (j *judge) simple(c *syntax.CallExpr) {
	if len(c.Args) == 0 {
		for _, assign := range c.Assigns {
			j.assign(assign)
		}
		return
	}
	args := j.words(c.Args)
	vars := j.vars
	for _, assign := range c.Assigns {
		if j.assign(assign); assign.Name != nil {
			value, known := j.vars[assign.Name.Value]
			j.export(assign.Name.Value, word{text: value, known: known})
		}
	}
	j.call(args)
	if len(c.Assigns) > 0 {
		j.merge(scope{vars: vars}) // They held for that command alone.
	}
}

// call judges a program and its arguments.
func (j *judge) call(words []word) {
	if len(words) == 0 {
		return
	}
	typed, args := words[0].text, words[1:]
	if !words[0].known || words[0].found {
		j.found.add(unknown, "The program that would run is not known in advance.")
		return
	}
	if slices.Contains(j.defining, typed) {
		j.note(risky, "The function %s calls itself.", quote(typed))
	}
	// Some disks ignore case, so danger is matched loosely. Trust needs the exact name, from the PATH or the system.
	name := strings.ToLower(path.Base(strings.ReplaceAll(typed, `\`, "/")))
	if among(".exe .com .cmd .bat", path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	who := quote(name)
	if typed != name && typed != "/bin/"+name && typed != "/usr/bin/"+name {
		j.note(acts, "%s is not known to be read-only.", quote(typed))
	}
	j.nested(func() {
		if j.wrapper(name, args) || j.reader(name, args) {
			return
		}
		j.note(acts, "%s is not known to be read-only.", who)
		if len(args) > 0 && among(launchers, name+":"+args[0].text) {
			j.anyTail(args[1:])
		}
		j.danger(name, args)
		j.consumes(name, args)
		j.mentions(who, args, !j.writer(name, args))
	})
}
