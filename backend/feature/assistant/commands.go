package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
)

func (s *Service) commands(chat agent.Session) []agent.SlashCommand {
	if chat.Kind != kinds.Assistant {
		return nil
	}
	// posts leaves the work to the policy, so that it takes its turn and survives a crash.
	posts := func(role message.Role, text string, asked command) agent.CommandResult {
		posted := message.New(role, text)
		meta{Command: asked}.attach(&posted)
		return agent.CommandResult{Post: &posted}
	}
	commands := []agent.SlashCommand{
		{Name: "run", Usage: "task", Description: "Start a task, with no routing", Relayed: true, Run: func(_ context.Context, task string) (agent.CommandResult, error) {
			if task == "" {
				return agent.CommandResult{}, fault.New(fault.Invalid, "There is no task.").Fix("Say what to do, as in: /run Turn on Wi-Fi")
			}
			return posts(message.User, task, runCommand), nil
		}},
		{Name: "status", Description: "Show the model, the phones and the tasks", Run: func(ctx context.Context, _ string) (agent.CommandResult, error) {
			return s.status(ctx, chat)
		}},
		{Name: "screen", Usage: "[serial]", Description: "Show the phone's screen", Run: func(ctx context.Context, serial string) (agent.CommandResult, error) {
			serial, err := s.PhoneFor(ctx, chat.Requester, serial)
			if err != nil {
				return agent.CommandResult{}, err
			}
			snapshot, err := s.Phones.Look(ctx, serial)
			return agent.CommandResult{Reply: cmp.Or(snapshot.List, "This screen reports no elements."), Card: &message.Card{Kind: "screen", Subject: serial}}, err
		}},
		{Name: "skills", Description: "List the skills that tasks can use", Run: func(context.Context, string) (agent.CommandResult, error) {
			var lines []string
			for _, skill := range s.Skills.Skills(chat.Folder) {
				lines = append(lines, skill.Name+": "+safetext.Line(skill.Description, safetext.DefaultMax))
			}
			return agent.CommandResult{Reply: cmp.Or(strings.Join(lines, "\n"), "There are no skills yet. Save a routine as one in Menu → Assistant.")}, nil
		}},
		{Name: "stop", Description: "Stop this chat and its tasks", Run: func(ctx context.Context, _ string) (agent.CommandResult, error) {
			return agent.CommandResult{Reply: "Stopped."}, s.stop(ctx, chat)
		}},
		{Name: "resume", Description: "Give the phone back to the tasks", Run: func(context.Context, string) (agent.CommandResult, error) {
			return agent.CommandResult{Reply: "The tasks have the phone again."}, s.Phones.Resume("")
		}},
		{Name: "reset", Description: "Stop the work and start a fresh context", Run: func(ctx context.Context, _ string) (agent.CommandResult, error) {
			stopped := s.stop(ctx, chat)
			view, err := s.Sessions.Open(ctx, chat.ID, 0)
			text := "/reset"
			for _, queued := range view.Queue.Messages {
				text += "\nNot worked on: " + queued.Text
			}
			reset := posts(message.Note, text, resetCommand)
			reset.DropsHeld = true
			return reset, errors.Join(stopped, err)
		}},
		{Name: "hello", Description: "Let the Assistant speak first", Run: func(context.Context, string) (agent.CommandResult, error) {
			return posts(message.Note, "/hello", helloCommand), nil
		}},
		{Name: "skip", Description: "Skip the introductions", Run: func(context.Context, string) (agent.CommandResult, error) {
			return posts(message.Note, "/skip", skipCommand), nil
		}},
	}
	for i := range commands {
		commands[i].Guests = commands[i].Name != "skills" && commands[i].Name != "resume"
	}
	return commands
}

func (s *Service) activeTasks(ctx context.Context, chat agent.Session) ([]session.Session, error) {
	tasks, err := s.Sessions.Children(ctx, chat.ID)
	return slices.DeleteFunc(tasks, func(task session.Session) bool { return !task.Unfinished() }), err
}

// stop ends the chat's run first, so that it starts no more tasks, and queued tasks before the one that they wait for.
func (s *Service) stop(ctx context.Context, chat agent.Session) error {
	stopped := s.Runner.Stop(chat.ID)
	tasks, err := s.activeTasks(ctx, chat)
	for _, task := range slices.Backward(tasks) {
		err = errors.Join(err, s.Runner.Stop(task.ID))
	}
	return errors.Join(stopped, err)
}

// stateOf tells a task that stands still from one that works.
func (s *Service) stateOf(each session.Session) string {
	if why := s.Phones.Standstill(each.ID); why != "" && each.State == session.Working {
		return why
	}
	return string(each.State)
}

func (s *Service) status(ctx context.Context, chat agent.Session) (agent.CommandResult, error) {
	lines := []string{fmt.Sprintf("Model %s, thinking %s, mode %s.", cmp.Or(chat.Model, "not chosen"), chat.Thinking, chat.Mode)}
	phones := s.devicesOf(ctx, chat.Requester)
	for _, device := range phones.Devices {
		lines = append(lines, cmp.Or(device.Problem, fmt.Sprintf("%s (%s) is ready.", device.Name, device.Serial)))
	}
	if phones.AbsentDefault != "" && chat.Requester == agent.Owner {
		lines = append(lines, "The default phone, "+phones.AbsentDefault+", is away.")
	}
	if phones.Problem != "" {
		lines = append(lines, phones.Problem)
	}
	tasks, err := s.activeTasks(ctx, chat)
	for _, task := range tasks {
		lines = append(lines, fmt.Sprintf("Task %d, %s, is %s.", task.ID, safetext.Quoted(task.Title, 60), s.stateOf(task)))
	}
	if len(tasks) == 0 {
		lines = append(lines, "No task is running.")
	}
	return agent.CommandResult{Reply: strings.Join(lines, "\n")}, err
}
