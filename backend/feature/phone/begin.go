package phone

import (
	"context"
	"path"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/task"
	"sidepocket/backend/feature/workspace"
)

func (s *Service) check(ctx context.Context, session agent.Session) (agent.Session, error) {
	if session.Phone == kinds.NoPhone {
		// A task that was started for want of a phone gets one at its next try.
		if session.ID != 0 && session.Parent != 0 {
			if serial, err := s.Choose(ctx, ""); err == nil && s.options.MayUse(ctx, session.Person(), serial) {
				session.Phone = serial
			}
		}
		return session, nil
	}
	serial, err := s.Choose(ctx, session.Phone)
	if err == nil {
		session.Phone = serial
	}
	return session, err
}

// begin does not insist that a named phone is there: a task that resumes without it waits for it.
func (s *Service) begin(ctx context.Context, setup agent.Setup) (agent.Policy, error) {
	if setup.Session.Phone == "" {
		var err error
		if setup.Session, err = s.check(ctx, setup.Session); err != nil {
			return nil, err
		}
	}
	options := task.Options{Clock: s.options.Clock, MaxSteps: s.maxSteps.Get(), Grid: s.usesGrid(setup.Model.Ref), Secrets: s.Secrets}
	options.Labels = s.labelsOf
	if task.Driven(setup.Session) {
		return s.beginDriven(ctx, setup, options)
	}
	if s.replays.Get() {
		options.Routines = s.Routines
	}
	prompt := s.Prompt(setup)
	if setup.Session.Person() == agent.Owner {
		s.options.Workspace.Record(prompt)
	}
	options.BuiltIn, options.Zone = s.installBuiltIn(setup.Session, prompt), s.options.Workspace.Location(setup.Session.Person())
	options.Specs, options.Compact = prompt.Tools, prompt.Mode == task.CompactPrompt
	options.System, options.IsSkill = prompt.System, func(file string) bool {
		file = folder.Resolve(setup.Session.Folder, file)
		return slices.ContainsFunc(prompt.Skills, func(skill workspace.SkillBlock) bool { return folder.Resolve("", skill.Path) == file })
	}
	if setup.Session.Phone != kinds.NoPhone {
		lease, err := s.borrow(ctx, setup)
		if err != nil {
			return nil, err
		}
		options.Lease = lease
	}
	return task.New(setup, options), nil
}

// usesGrid matches a model against agent.gridModels, in which * stands for anything.
func (s *Service) usesGrid(model string) bool {
	flat := strings.NewReplacer("/", " ") // path.Match would stop a * at a slash.
	return slices.ContainsFunc(s.gridModels.Get(), func(pattern string) bool {
		matches, _ := path.Match(flat.Replace(strings.ToLower(pattern)), flat.Replace(strings.ToLower(model))) // A broken pattern matches nothing.
		return matches
	})
}

// Prompt builds the fixed part of a task's requests. It reads the workspace, which a run does once.
func (s *Service) Prompt(setup agent.Setup) workspace.Prompt {
	prompt := workspace.Prompt{Mode: s.promptMode.Get(), Tools: task.Specs(setup.Tools)}
	files := workspace.Injected()
	if prompt.Mode == task.AutoPrompt && setup.Model.Compact {
		prompt.Mode, files = task.CompactPrompt, s.options.Workspace.Space(setup.Session.Person()).Edited(files)
	} else if prompt.Mode == task.AutoPrompt {
		prompt.Mode = task.FullPrompt
	}
	if via := setup.Session.Via; prompt.Mode == task.FullPrompt && (via == message.ViaSchedule || via == message.ViaHeartbeat) {
		prompt.Mode = task.MinimalPrompt
	}
	prompt.Injection = s.options.Workspace.Inject(setup.Session.Person(), files)
	if prompt.Mode == task.NoPrompt {
		prompt.Injection = workspace.Injection{Budget: prompt.Injection.Budget, Files: []workspace.FileStatus{}}
	} else if setup.Session.Person() == agent.Owner {
		var lines []string
		for _, skill := range s.options.Skills.Offered(s.options.Workspace.Space(agent.Owner).Dir) {
			prompt.Skills = append(prompt.Skills, workspace.SkillBlock{Name: skill.Name, Path: skill.FilePath, Text: skill.Line()})
			lines = append(lines, skill.Line())
		}
		prompt.SkillsText = strings.Join(lines, "\n")
		if prompt.Mode != task.CompactPrompt && setup.Session.Phone != kinds.NoPhone {
			s.offerBuiltIn(&prompt)
		}
	}
	if prompt.Mode == task.CompactPrompt {
		prompt.Tools = task.CompactSpecs(setup, len(prompt.Skills) > 0)
	}
	prompt.System = task.System{
		Mode: prompt.Mode, Tools: setup.Tools, Skills: prompt.SkillsText, Workspace: prompt.Injection.Text, Sections: setup.Sections,
	}.String()
	return prompt
}

// redact keeps a supplied secret out of what any tool returns, such as a script that reads the screen.
func (s *Service) redact(_ context.Context, _ agent.Session, _ message.Call, result *agent.Result) {
	for i, part := range result.Parts {
		result.Parts[i].Text = s.Secrets.Redact(part.Text)
	}
}

// learn keeps the routine of a task that has succeeded.
func (s *Service) learn(ctx context.Context, session agent.Session, history []message.Message, outcome *agent.Outcome) {
	if session.Kind != kinds.Task || task.Driven(session) || !outcome.OK || !s.replays.Get() {
		return
	}
	if err := task.Learn(ctx, s.Routines, session, history); err != nil {
		s.options.Notices.Warn(session.ID, "The task's routine was not kept. "+err.Error())
	}
}
