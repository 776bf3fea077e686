package phone

import (
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/skills"
	"sidepocket/backend/feature/workspace"
)

func (s *Service) skillsDir() string { return filepath.Join(s.options.DataDir, "phone-skills") }

// offerBuiltIn adds the skills that come with the program, but for those whose name one of the person's has.
func (s *Service) offerBuiltIn(prompt *workspace.Prompt) {
	offered := slices.DeleteFunc(skills.All(), func(skill skills.Skill) bool {
		return slices.ContainsFunc(prompt.Skills, func(own workspace.SkillBlock) bool { return own.Name == skill.Name })
	})
	for _, skill := range offered {
		prompt.Skills = append(prompt.Skills, workspace.SkillBlock{Name: skill.Name, Path: skill.Path(s.skillsDir()), Text: skill.Line()})
	}
	prompt.SkillsText = strings.TrimSpace(prompt.SkillsText + "\n" + offered.Index(s.skillsDir()))
}

// installBuiltIn puts the built-in skills that a prompt lists where a task can read them.
func (s *Service) installBuiltIn(session agent.Session, prompt workspace.Prompt) skills.Set {
	offered := slices.DeleteFunc(skills.All(), func(skill skills.Skill) bool {
		return !slices.ContainsFunc(prompt.Skills, func(listed workspace.SkillBlock) bool { return listed.Path == skill.Path(s.skillsDir()) })
	})
	if len(offered) == 0 {
		return nil
	}
	if err := offered.Install(s.skillsDir()); err != nil {
		s.options.Notices.Warn(session.ID, "The built-in skills could not be written: "+err.Error())
	}
	return offered
}
