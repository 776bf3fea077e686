package extension

import (
	"cmp"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/extension/engine"
	"sidepocket/backend/feature/extension/usage"
)

const mostMissing = 30

// Inspect says what a drop-in's code uses and declares. It runs none of it.
func (s *Service) Inspect(name string) (usage.Report, error) {
	files, err := s.readFolder()
	if index := slices.IndexFunc(files, func(f file) bool { return f.name == name }); index >= 0 {
		return engine.Inspect(s.life, files[index].path), nil
	}
	return usage.Report{}, cmp.Or[error](err, fault.New(fault.NotFound, "There is no drop-in called %q.", name).Fix("See `sidepocket extensions`."))
}

// Lacks records that a module's browser code has looked for something that the window does not have.
func (s *Service) Lacks(name, member string) {
	if v, err := s.use(name); err == nil {
		defer v.calls.Done()
		s.noteMissing(v, member)
	}
}

// noteMissing adds to what a version cannot have. What comes to light only as it runs gets a notice.
func (s *Service) noteMissing(v *version, members ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, member := range members {
		member = safetext.Line(member, 80)
		if len(v.missing) >= mostMissing || slices.ContainsFunc(v.missing, func(known string) bool { return strings.HasPrefix(member+".", known+".") }) {
			continue
		}
		v.missing = append(v.missing, member)
		if m := s.modules[v.name]; m != nil && m.current == v {
			s.Notices.Warn(0, "The extension "+v.name+" needs "+member+", which Sidepocket does not have. That part of it does not work.")
			s.Events.Publish(Changed{})
		}
	}
}
