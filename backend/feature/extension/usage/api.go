package usage

import (
	"maps"
	"slices"
	"strings"
)

const durable = "import @earendil-works/pi-durable"

// leads gives the shape of a member, or of what calling it gives.
var leads = map[string]string{
	"host.text": "host.text", "host.linkedSessions": "host.linkedSessions", "host.sessions": "host.sessions", "host.browser": "page",
	"api.env": "env", "input.env": "env", "runtime.env": "env", "input.read": "input.read", "api.models": "models", "runtime.models": "models",
	"input.agent": "agent", "api.agent": "agent", "runtime.agent": "agent",
	"api.conversation": "conversation", "runtime.conversation": "conversation", "conversation.submit": "submission", "import fs.promises": "import fs/promises",
}

// reaches words what a person should know of before they turn a module on.
var reaches = map[string]string{
	"import child_process": "programs", "env.exec": "programs", "import fs": "files", "import fs/promises": "files", "fetch": "the network", "host.fetchPublic": "the network",
	"host.hide": "hidden values", "host.commandEnv": "the variables of commands", "host.browser": "the browser", "host.on": "every session’s events",
	"host.linkedSessions": "other sessions", "host.sessions": "other sessions", "host.shapeModelRequests": "requests to models", "api.models": "models", "runtime.models": "models",
}

var places = strings.Fields("rail menu launcher page sheet panel status topbar composerButton replyAction")

func (r *reader) lacks(name string) { r.report.Missing = added(r.report.Missing, name) }

func (r *reader) uses(name string) {
	if what := reaches[name]; what != "" && !r.inWindow {
		r.report.Declare(Reaches, what)
	}
}

func (r *reader) declare(kind, prefix string, name *value) {
	if name.name() != "" {
		r.report.Declare(kind, prefix+name.text)
	}
}

func (r *reader) variable(name string, in *scope) *value {
	if holder := in.holder(name); holder != nil {
		return holder.variables[name]
	}
	switch {
	case r.declaring || r.inWindow:
	case name == "process" || name == "Intl":
		return &value{shape: name}
	case slices.Contains(AbsentGlobals(), name):
		r.lacks(name)
	default:
		r.uses(name)
	}
	return nil
}

func (r *reader) member(of *value, name string) *value {
	if of == nil || name == "" {
		return nil
	}
	members, known := Members()[of.shape]
	switch member := of.shape + "." + name; {
	case !known:
		return of.fields[name]
	case name == "default" && strings.HasPrefix(of.shape, "import "):
		return of
	case slices.Contains(members, name):
		if r.uses(member); of.shape == "pocket" && slices.Contains(places, name) {
			r.report.Declare(Window, name)
		}
		return &value{shape: leads[member], member: member}
	case members[0] != "*" && !slices.Contains(strings.Fields("then catch finally call apply bind toString hasOwnProperty constructor"), name):
		r.lacks(shown(member))
	}
	return nil
}

// shown names an import's member as the runtime does.
func shown(member string) string {
	name, imported := strings.CutPrefix(member, "import ")
	if imported && !strings.HasPrefix(name, "@") && !strings.HasPrefix(name, "typebox") {
		return "node:" + name
	}
	return name
}

// bundled knows the calls that the bundler has put in.
func (r *reader) bundled(function string, first *value) (_ *value, handled bool) {
	switch function {
	case "__main":
		r.give(first, r.arguments...)
		return nil, true
	case "__toESM":
		return first, true
	case "__require":
		if first.name() != "" {
			r.lacks(first.text)
		}
		return nil, true
	case "__commonJS":
		for key := range first.fieldsOrNone() {
			if name, required := strings.CutPrefix(key, "virtual-required:"); required {
				return r.imported(name), true
			}
		}
	}
	return nil, false
}

func (r *reader) imported(name string) *value {
	shape := "import " + strings.TrimPrefix(name, "node:")
	if r.uses(shape); r.inWindow || Members()[shape] == nil {
		r.lacks(name)
		return nil
	}
	return &value{shape: shape}
}

func (v *value) fieldsOrNone() map[string]*value {
	if v == nil {
		return nil
	}
	return v.fields
}

// give calls a module's function as the app would. "" is an argument of which nothing is known.
func (r *reader) give(function *value, shapes ...string) {
	arguments := make([]*value, len(shapes))
	for i, shape := range shapes {
		if shape != "" {
			arguments[i] = &value{shape: shape}
		}
	}
	r.pass(function, arguments...)
}

func (r *reader) tool(definition *value) {
	r.declare(Tools, "", definition.fieldsOrNone()["name"])
	r.give(definition.fieldsOrNone()["execute"], "", "api")
}

// registered follows a call of the app's into the functions that it is given. arguments has at least three.
func (r *reader) registered(member string, arguments []*value) *value {
	first, options := arguments[0].fieldsOrNone(), arguments[1].fieldsOrNone()
	switch member {
	case durable + ".defineTool":
		r.tool(arguments[0])
		return arguments[0]
	case durable + ".wrapTool":
		r.declare(Wraps, "", first["name"])
	case durable + ".section":
		r.declare(Sections, "", arguments[0])
		r.give(arguments[1], "input")
	case durable + ".hook":
		for _, point := range slices.Sorted(maps.Keys(options)) {
			if r.member(&value{shape: "hooks"}, point) != nil {
				r.report.Declare(Hooks, point)
			}
			if point == "afterTool" {
				r.give(options[point], "", "", "api")
			} else {
				r.give(options[point], "", "api")
			}
		}
	case durable + ".defineTask":
		r.declare(Tasks, "", first["name"])
		r.give(first["abort"], "", "runtime")
		for _, phase := range slices.Sorted(maps.Keys(first["phases"].fieldsOrNone())) {
			r.give(first["phases"].fields[phase], "", "runtime")
		}
	case "web.route", "web.conversationRoute":
		r.declare(Routes, arguments[0].name()+" ", arguments[1])
		r.give(arguments[2], "request")
	case "web.command":
		r.declare(Commands, "/", arguments[0])
		r.give(options["handler"], "", "command")
	case "web.client":
		r.client = arguments[0].name()
	case "host.on":
		if name := arguments[0].name(); name != "" && !slices.Contains(Members()["events"], name) {
			r.lacks("the event " + name)
		}
	case "api.commit", "request.commit", "command.commit", "runtime.commit":
		r.give(arguments[0], "tx")
	case "pocket.page", "pocket.sheet", "pocket.panel":
		r.pass(first["component"], &value{fields: map[string]*value{"pocket": {shape: "pocket"}}})
	}
	if tool, is := strings.CutPrefix(member, durable+"/tools.create"); is {
		return &value{fields: map[string]*value{"name": {text: strings.ToLower(strings.TrimSuffix(tool, "Tool"))}}}
	}
	return nil
}
