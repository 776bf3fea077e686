package extension

import (
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
)

// module is a drop-in that is on, or that someone has tried to turn on. Service.mu guards it.
type module struct {
	name    string
	current *version
	loading *attempt
	// number is Info.Version, and problem Info.Error.
	number  int
	problem string
	// sources is what the last load read, and client the state of the browser module's files.
	sources stamps
	client  string
	// handedOver is that of the last version that was installed.
	handedOver chan struct{}
	// unbuilt is true when the last load failed before any code ran. What it lacks may be a file that is not there yet.
	unbuilt bool
}

// brokenTopic, with a name, marks the notice that stands until that module runs again.
const brokenTopic = "extension/"

// registered keeps a drop-in's name apart from those of the app's own modules.
func registered(name string) string { return name + " (drop-in)" }

// use returns the version that is on, and keeps it alive until the caller calls v.calls.Done.
func (s *Service) use(name string) (*version, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.modules[name]
	if m == nil || m.current == nil {
		return nil, fault.New(fault.NotFound, "The extension %s is not running.", name).Fix("The owner can see why in Menu → Extensions.")
	}
	m.current.calls.Add(1)
	return m.current, nil
}

// install puts a version in its module's place, whole or not at all. Its caller holds s.mu.
func (s *Service) install(m *module, v *version) error {
	for _, other := range s.modules {
		if other == m || other.current == nil {
			continue
		}
		for _, name := range v.names() {
			if slices.Contains(other.current.names(), name) {
				return fault.New(fault.Invalid, "The %s is already taken by the module %s.", name, other.name).Fix("Rename it in one of them.")
			}
		}
	}
	module := agent.Module{Name: registered(m.name), Commands: v.slashCommands, Hooks: s.hooks(m.name)}
	for i, each := range v.Tools {
		tool, err := s.agentTool(m.name, each)
		if err != nil {
			return err
		}
		v.Tools[i].checked, module.Tools = tool, append(module.Tools, tool)
	}
	if err := s.Registry.Replace(module); err != nil {
		return err
	}
	if m.current != nil {
		s.workers.start(m.current.retire)
	}
	s.hidden.dropBroken(m.name)
	s.changeDuties(m.name, func(d *duties) {
		d.Calls, d.Results, d.Wraps = slices.Contains(v.Hooks, "beforeTool"), d.Results && slices.Contains(v.Hooks, "afterTool"), slices.Concat(v.Wraps)
	})
	v.after, m.handedOver = m.handedOver, v.handedOver
	s.wakeTasks(v)
	s.Notices.Withdraw(brokenTopic + m.name)
	s.loads++
	m.current, m.number, m.problem, m.client = v, s.loads, "", clientState(s.Dir(), v.Client)
	if s.unsubscribe == nil {
		s.unsubscribe = s.Events.Subscribe(s.onEvent)
	}
	return nil
}

// unload takes away what a module has installed. Its calls in flight finish. The caller holds s.mu.
func (s *Service) unload(m *module) {
	if m.current != nil {
		s.standIn(m.name)
		s.workers.start(m.current.retire)
		m.current = nil
	}
}

// forget ends a module that is now off, and a load of it that is under way. The caller holds s.mu.
func (s *Service) forget(name string) {
	if m := s.modules[name]; m != nil {
		if m.loading != nil {
			m.loading.abandon(fault.New(fault.Failed, "It was turned off while it loaded."))
			m.loading = nil
		}
		s.unload(m)
		delete(s.modules, name)
		s.hidden.dropBroken(name)
	}
	s.Registry.Remove(registered(name))
	s.rewatch()
}

// stop ends a version that has broken down, with its calls in flight. It stays turned on, so saving its file starts it again.
func (s *Service) stop(v *version, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v.fail(cause)
	if m := s.modules[v.name]; m != nil && m.current == v {
		s.unload(m)
		s.complain(m, notice.Error, "was stopped", cause)
	}
}

// report tells of a failure that a version lives through.
func (s *Service) report(v *version, what string, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.modules[v.name]; m != nil && m.current == v {
		s.complain(m, notice.Warning, what, cause)
	}
}

// complain gives a warning one notice, however often it comes in a row. The caller holds s.mu.
func (s *Service) complain(m *module, level notice.Level, what string, cause error) {
	problem := cause.Error()
	if problem == m.problem && level != notice.Error {
		return
	}
	m.problem = problem
	told := notice.Notice{Level: level, Message: "The extension " + m.name + " " + what + ": " + problem}
	if level == notice.Error {
		told.Topic = brokenTopic + m.name
	}
	s.Notices.Post(told)
	s.Events.Publish(Changed{})
}
