package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/secret"
)

// Registry holds the modules, in the order of registration. The zero value is ready.
type Registry struct {
	mu      sync.RWMutex
	modules []Module
	off     map[string]bool
}

// Register adds a whole module or none of it. One bad schema would fail every request, so tools are checked here.
func (r *Registry) Register(module Module) error { return r.put(module, false) }

// Replace is Register, but in the place of the module of that name if there is one. When it fails, that one stays.
func (r *Registry) Replace(module Module) error { return r.put(module, true) }

func (r *Registry) put(module Module, replace bool) (err error) {
	module.Tools = slices.Clone(module.Tools)
	for i, tool := range module.Tools {
		if module.Tools[i], err = tool.Checked(); err != nil {
			return err
		}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	modules := slices.Clone(r.modules)
	if index := r.index(module.Name); replace && index >= 0 {
		modules[index] = module
	} else {
		modules = append(modules, module)
	}
	taken := map[string]bool{}
	for _, each := range modules {
		if each.Overridable() {
			each.Tools = nil
		}
		for _, name := range each.names() {
			if taken[name] {
				return fault.New(fault.Invalid, "The %s is already taken.", name).Fix("Rename it in the module %s.", module.Name)
			}
			taken[name] = true
		}
	}
	r.modules = modules
	return nil
}

func (r *Registry) index(name string) int {
	return slices.IndexFunc(r.modules, func(m Module) bool { return m.Name == name })
}

// Remove takes a module away, and frees its names. Runs under way keep what they began with.
func (r *Registry) Remove(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index := r.index(name); index >= 0 {
		r.modules = slices.Delete(r.modules, index, index+1)
	}
}

// Switch turns a module on or off. One that is off keeps its place and its names.
func (r *Registry) Switch(name string, on bool) {
	r.mu.Lock()
	if r.off == nil {
		r.off = map[string]bool{}
	}
	changed := r.off[name] == on
	r.off[name] = !on
	r.mu.Unlock()
	for _, module := range r.Modules() {
		if changed && module.Name == name && module.Switched != nil {
			module.Switched()
		}
	}
}

// On reports whether a module has not been turned off.
func (r *Registry) On(name string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return !r.off[name]
}

// Modules lists every module, whether it is on or off.
func (r *Registry) Modules() []Module {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.modules)
}

func (r *Registry) wait(ctx context.Context) {
	for _, module := range r.Modules() {
		if module.Ready != nil {
			module.Ready(ctx)
		}
	}
}

func (m Module) names() []string {
	names := []string{"module name " + m.Name}
	for _, kind := range m.Kinds {
		names = append(names, "session kind "+kind.Name)
	}
	for _, tool := range m.Tools {
		names = append(names, "tool name "+tool.Name)
	}
	return names
}

func collect[T any](r *Registry, from func(Module) []T) []T {
	r.mu.RLock()
	defer r.mu.RUnlock()
	all := []T{}
	for _, overridable := range []bool{false, true} {
		for _, module := range r.modules {
			if !r.off[module.Name] && module.Overridable() == overridable {
				all = append(all, from(module)...)
			}
		}
	}
	return all
}

// Kind finds a kind of session.
func (r *Registry) Kind(name string) (Kind, error) {
	for _, kind := range collect(r, func(m Module) []Kind { return m.Kinds }) {
		if kind.Name == name {
			return kind, nil
		}
	}
	return Kind{}, fault.New(fault.Invalid, "There is no kind of session called %q.", name)
}

// Model finds a module's own model, or gives nil.
func (r *Registry) Model(ref string) Model {
	for _, model := range collect(r, func(m Module) []Model { return m.Models }) {
		if model.Info().Ref == ref {
			return model
		}
	}
	return nil
}

// Tools lists the tools offered to a kind of session. The first of a name wins.
func (r *Registry) Tools(kind string) []Tool {
	taken := map[string]bool{}
	return slices.DeleteFunc(collect(r, func(m Module) []Tool { return m.Tools }), func(tool Tool) bool {
		if taken[tool.Name] || !slices.Contains(tool.Kinds, kind) {
			return true
		}
		taken[tool.Name] = true
		return false
	})
}

// Commands lists a session's slash commands. The first of a name wins.
func (r *Registry) Commands(session Session) []SlashCommand {
	r.wait(context.Background())
	commands, taken := []SlashCommand{}, map[string]bool{}
	for _, module := range collect(r, func(m Module) []Module { return []Module{m} }) {
		if module.Commands == nil {
			continue
		}
		for _, command := range module.Commands(session) {
			if name := strings.ToLower(command.Name); !taken[name] {
				taken[name] = true
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// Hooks lists every module's hooks.
func (r *Registry) Hooks() []Hooks {
	return collect(r, func(m Module) []Hooks { return []Hooks{m.Hooks} })
}

// BeforeSend calls that hook of every module.
func (r *Registry) BeforeSend(ctx context.Context, session Session, request *Request) error {
	for _, hooks := range r.Hooks() {
		if hooks.BeforeSend != nil {
			if err := hooks.BeforeSend(ctx, session, request); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsSecret reports whether any module takes an unsent text for the start of a secret.
func (r *Registry) IsSecret(ctx context.Context, session Session, draft string) bool {
	return slices.ContainsFunc(r.Hooks(), func(hooks Hooks) bool { return hooks.IsSecret != nil && hooks.IsSecret(ctx, session, draft) })
}

// Hidden joins what every module hides, on or off.
func (r *Registry) Hidden(session Session) (set secret.Set) {
	for _, module := range r.Modules() {
		if module.Hooks.Hidden != nil {
			set = append(set, module.Hooks.Hidden(session)...)
		}
	}
	return set
}

// CommandEnv joins the variables that the modules give a command.
func (r *Registry) CommandEnv(ctx context.Context, session Session, command string) (pairs []string) {
	for _, hooks := range r.Hooks() {
		if hooks.CommandEnv != nil {
			pairs = append(pairs, hooks.CommandEnv(ctx, session, command)...)
		}
	}
	return pairs
}

// Project gives the person's folder that dir stands for, or "" for a folder that is their own.
func (r *Registry) Project(dir string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for i := range r.modules {
		if find := r.modules[i].Hooks.Project; find != nil {
			if project := find(dir); project != "" {
				return project
			}
		}
	}
	return ""
}

// Restore calls that hook of every module.
func (r *Registry) Restore(ctx context.Context, dir string) (err error) {
	for _, hooks := range r.Hooks() {
		if hooks.Restore != nil {
			err = errors.Join(err, hooks.Restore(ctx, dir))
		}
	}
	return err
}

// AfterEnd calls that hook of every module, since one that is off may still have something running.
func (r *Registry) AfterEnd(session int64) {
	for _, module := range r.Modules() {
		if module.Hooks.AfterEnd != nil {
			module.Hooks.AfterEnd(session)
		}
	}
}

// AfterRevoke calls that hook of every module, on or off.
func (r *Registry) AfterRevoke(ctx context.Context, person string, lost func(session int64) bool) (err error) {
	for _, module := range r.Modules() {
		if module.Hooks.AfterRevoke != nil {
			err = errors.Join(err, module.Hooks.AfterRevoke(ctx, person, lost))
		}
	}
	return err
}

// AfterDelete calls that hook of every module, on or off.
func (r *Registry) AfterDelete(session int64) (err error) {
	for _, module := range r.Modules() {
		if module.Hooks.AfterDelete != nil {
			err = errors.Join(err, module.Hooks.AfterDelete(session))
		}
	}
	return err
}

// Offered gives the tools that a session has now.
func (r *Registry) Offered(session Session) []Tool {
	return slices.DeleteFunc(r.Tools(session.Kind), func(tool Tool) bool { return tool.Offered != nil && !tool.Offered(session) })
}

// Setup gives the tools and prompt sections that a run of the session would get now.
func (r *Registry) Setup(ctx context.Context, session Session) (Setup, error) {
	r.wait(ctx)
	sections, err := r.renderSections(ctx, session)
	tools := r.Offered(session)
	for i, tool := range tools {
		if tool.Respec != nil {
			tools[i].ToolSpec = tool.Respec(session)
		}
	}
	for _, hooks := range r.Hooks() {
		for i := 0; hooks.WrapTool != nil && i < len(tools); i++ {
			tools[i] = hooks.WrapTool(ctx, session, tools[i])
		}
	}
	return Setup{Session: session, Tools: tools, Sections: sections}, err
}

func (r *Registry) renderSections(ctx context.Context, session Session) (string, error) {
	var texts []string
	for _, section := range collect(r, func(m Module) []Section { return m.Sections }) {
		if !slices.Contains(section.Kinds, session.Kind) {
			continue
		}
		text, err := section.Render(ctx, session)
		if err != nil {
			return "", fmt.Errorf("building the system prompt: %w", err)
		}
		if text = strings.TrimSpace(text); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n"), nil
}
