package extension

import (
	"cmp"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
)

// duties is what a person relies on a drop-in to check. It is stored, since one that does not load cannot say.
// While the drop-in is on and does not run, that work is refused.
type duties struct {
	// Calls is true for a beforeTool hook, and Wraps lists the tools that it wraps.
	Calls bool
	Wraps []string
	// Results is true once its afterTool hook has replaced a result, and Hides once it has hidden a value.
	Results, Hides bool
}

func (s *Service) dutiesOf(module string) duties { return s.duties.Get()[module] }

func (s *Service) changeDuties(module string, change func(*duties)) {
	s.noting.Lock()
	defer s.noting.Unlock()
	before := s.dutiesOf(module)
	after := before
	if change(&after); reflect.DeepEqual(before, after) {
		return
	}
	if err := setting.Put(s.duties, module, after); err != nil {
		s.Log.Error("storing what an extension guards", "error", err)
	}
}

// presumeDuties is for a module that has not loaded, and may never have with this text.
func (s *Service) presumeDuties(m *module) {
	for path := range m.sources {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "beforeTool") {
			s.changeDuties(m.name, func(d *duties) { d.Calls = true })
		}
	}
}

// standIn keeps the hooks of a module that does not run in the registry: they refuse in its place, and reach it once it is back.
func (s *Service) standIn(module string) {
	_ = s.Registry.Replace(agent.Module{Name: registered(module), Hooks: s.hooks(module)}) // It takes no name but its own.
}

// unguarded refuses a call that a module which does not run would have checked.
func (s *Service) unguarded(module string, session agent.Session, tool string) error {
	d := s.dutiesOf(module)
	if d.Calls || ((d.Results || slices.Contains(d.Wraps, tool)) && s.serves(module, session)) {
		return errDown(module, "checks this call")
	}
	return nil
}

// unhidden refuses to go on while a module that hides values has not said which. Those of one that was stopped are still known.
func (s *Service) unhidden() error {
	all := s.duties.Get()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !all[name].Hides {
			continue
		}
		s.mu.Lock()
		unknown := s.isOn(name) && cmp.Or(s.modules[name], &module{}).number == 0
		s.mu.Unlock()
		if unknown {
			return errDown(name, "hides secrets")
		}
	}
	return nil
}

func errDown(module, duty string) error {
	return fault.New(fault.Refused, "The extension %s %s, and is not running.", module, duty).
		Fix("The owner can see why in Menu → Extensions, and mend it, restart Sidepocket or turn it off.")
}
