package extension

import (
	"sidepocket/backend/base/folder"
)

// List gives the drop-ins by name, then the built-ins. It does not wait for those that are loading.
func (s *Service) List() []Info {
	s.started()
	files, _ := s.readFolder() // Enable says why a folder cannot be read.
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := []Info{}
	for _, f := range files {
		info := s.info(f.name, f.title(), f.description)
		info.File, info.Error = f.path, f.problem
		if m := s.modules[f.name]; m != nil {
			m.describe(&info)
		}
		infos = append(infos, info)
	}
	for _, builtin := range s.builtins() {
		infos = append(infos, s.describeBuiltin(builtin, files))
	}
	return infos
}

func (s *Service) info(name, title, description string) Info {
	info := Info{Name: name, Title: title, Description: description, State: Off, Missing: []string{}, Tools: []string{}, Commands: []string{}, Settings: []SettingField{}}
	if info.Enabled = s.isOn(name); info.Enabled {
		info.State = On
	}
	return info
}

func (m *module) describe(info *Info) {
	info.Error, info.Version = m.problem, m.number
	v := m.current
	if v == nil {
		if info.Enabled && m.problem != "" {
			info.State = Failed
		}
		return
	}
	if info.Missing = append(info.Missing, v.missing...); len(v.missing) > 0 {
		info.State = Partial
	}
	for _, each := range v.Tools {
		info.Tools = append(info.Tools, each.Name)
	}
	for _, each := range v.Commands {
		info.Commands = append(info.Commands, each.Name)
	}
	info.Settings, info.Client = v.shownSettings(), v.Client != ""
}

// sources lists the files that the loaded drop-ins are built from, with links resolved. Saving one runs it, wherever it lies.
func (s *Service) sources(string) (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.modules {
		for path := range m.sources {
			paths = append(paths, folder.Resolve("", path))
		}
		if m.current != nil && m.current.Client != "" {
			paths = append(paths, folder.Resolve("", m.current.Client))
		}
	}
	return paths
}
