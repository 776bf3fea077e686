package bindings

import (
	"os"
	"path"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/message"
)

// SaveFile asks where to save a file that work brought back, and returns that path, or "" when cancelled.
func (s *Sessions) SaveFile(file message.Brought) (string, error) {
	data, err := s.app.Media.ReadBrought(file)
	if err != nil {
		return "", err
	}
	name := file.Name
	if ending := fileName(path.Ext(name)); ending != "" {
		name = fileName(name[:len(name)-len(path.Ext(name))]) + "." + ending
	} else {
		name = fileName(name)
	}
	target, err := s.shell.PickSaveFile(name)
	if err != nil || target == "" {
		return "", err
	}
	if err := os.WriteFile(target, data, 0o600); err != nil {
		return "", fault.New(fault.Storage, "The file cannot be saved: %v.", err).Fix("Choose another folder.")
	}
	_ = folder.MarkDownloaded(target) // Some disks keep no marks.
	return target, nil
}
