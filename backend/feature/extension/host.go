package extension

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session/sessiondb"
	"sidepocket/backend/feature/extension/usage"
	"sidepocket/backend/feature/team"
)

// object is a value on its way to JavaScript.
type object = map[string]any

// native is a Go function that the prelude calls with JSON, and whose result it gets as JSON.
type native func(ctx context.Context, input []byte, write func(string)) (any, error)

func typed[T any](run func(context.Context, T) (any, error)) native {
	return streamed(func(ctx context.Context, input T, _ func(string)) (any, error) { return run(ctx, input) })
}

func streamed[T any](run func(context.Context, T, func(string)) (any, error)) native {
	return func(ctx context.Context, input []byte, write func(string)) (any, error) {
		var decoded T
		if err := decode(input, &decoded); err != nil {
			return nil, err
		}
		return run(ctx, decoded, write)
	}
}

// decode words a mismatch for the author of a module, who does not know our types.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.New(fault.Invalid, "%s cannot be a JSON %s.", strings.TrimSpace("The value "+mismatch.Field), mismatch.Value)
	}
	return err
}

// hostInput is the arguments of any member of host.
type hostInput struct {
	Text, Key       string
	Level           notice.Level
	Session         int64
	Max             int
	Fresh, Archived bool
	Request         team.Request
	Message         team.Message
}

// natives is all that a version can ask of the app.
func (v *version) natives() map[string]native {
	s := v.service
	natives := map[string]native{
		"readDocument": typed(s.readDocument), "writeDocuments": typed(v.writeDocuments),
		"checkSettings": typed(checkSettings), "setting": typed(v.setting), "send": typed(v.send),
		"hide": typed(v.hide), "unhide": typed(v.unhide), "ask": typed(v.ask), "submit": typed(v.submit), "complete": typed(v.complete),
		"actFor": streamed(v.actFor), "exec": streamed(v.exec), "mayRead": typed(v.mayRead), "writeFile": typed(v.writeFile), "callTool": typed(v.callTool), "lookAtPage": typed(v.lookAtPage),
	}
	for name, run := range map[string]func(context.Context, hostInput) (any, error){
		"facts": func(context.Context, hostInput) (any, error) {
			return object{
				"module": v.name, "owner": agent.Owner, "dataDir": s.DataDir, "agentDir": s.Skills.PiDir,
				"pocketVersion": PocketVersion, "thinkingLevels": agent.ThinkingLevels(),
			}, nil
		},
		"absentGlobals":  func(context.Context, hostInput) (any, error) { return usage.AbsentGlobals(), nil },
		"skillPaths":     func(context.Context, hostInput) (any, error) { return s.Models.PiSkillPaths() },
		"subagentModels": func(context.Context, hostInput) (any, error) { return s.Models.SubagentRefs(), nil },
		"modelProblem": func(ctx context.Context, in hostInput) (any, error) {
			if in.Fresh {
				return s.Models.Problem(ctx, in.Text, true), nil
			}
			return s.Models.Standing(ctx, in.Text), nil
		},
		"requesterOf": func(ctx context.Context, in hostInput) (any, error) {
			return orNothing(sessiondb.RequesterOf(ctx, s.DB, in.Session))
		},
		"heldBack": func(ctx context.Context, in hostInput) (any, error) {
			return orNothing(s.Sessions.HeldBack(ctx, in.Session))
		},
		"quoted": func(_ context.Context, in hostInput) (any, error) { return safetext.Untagged(in.Text, in.Max), nil },
		"defang": func(_ context.Context, in hostInput) (any, error) { return safetext.Defang(in.Text), nil },
		"linkStart": func(ctx context.Context, in hostInput) (any, error) {
			return s.Team.Start(ctx, in.Session, in.Request, in.Key)
		},
		"linkSend": func(ctx context.Context, in hostInput) (any, error) {
			return nil, s.Team.Send(ctx, in.Session, in.Message, in.Key)
		},
		"linkStop": func(ctx context.Context, in hostInput) (any, error) {
			return nil, s.Team.Stop(ctx, in.Session, in.Message.To, in.Key)
		},
		"linkArchive": func(ctx context.Context, in hostInput) (any, error) {
			return nil, s.Team.Archive(ctx, in.Session, in.Message.To, in.Archived, in.Key)
		},
		"roleOf": func(ctx context.Context, in hostInput) (any, error) {
			person, err := s.People.Get(ctx, in.Text)
			if people.Denied(err) {
				return nil, nil
			}
			return person.Role, err
		},
		"lacks": func(_ context.Context, in hostInput) (any, error) {
			s.noteMissing(v, in.Text)
			return nil, nil
		},
		"complain": func(_ context.Context, in hostInput) (any, error) {
			s.report(v, in.Key, errors.New(safetext.Line(in.Text, maxToast)))
			return nil, nil
		},
		"linkList": func(ctx context.Context, in hostInput) (any, error) { return s.Team.List(ctx, in.Session) },

		"skills": s.skills, "resolveModel": s.resolveModel, "modelInfo": s.modelInfo, "notice": v.notice,
		"sessions": s.listSessions, "linkListForOwner": s.linkListForOwner, "findClient": s.findClient,
		"conversation": s.conversation, "startSession": s.startSession, "beginSession": v.beginSession, "offer": v.offer,
		"guestIn": v.guestIn, "isHidden": v.isHidden, "liveTasks": v.liveTasks, "findTask": v.findTask, "offeredTools": v.offeredTools,
	} {
		if slices.Contains([]string{"linkStart", "linkSend", "linkStop", "linkArchive", "startSession"}, name) {
			run = v.asRequester(run)
		}
		natives[name] = typed(run)
	}
	return natives
}

// orNothing reads a session that is gone as one with nothing to say.
func orNothing(text string, err error) (any, error) {
	if fault.KindOf(err) == fault.NotFound || errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return text, err
}

func (s *Service) skills(_ context.Context, in hostInput) (any, error) {
	skills := []object{}
	for _, skill := range s.Skills.Skills(in.Text) {
		skills = append(skills, object{
			"name": skill.Name, "description": skill.Description, "filePath": skill.FilePath, "baseDir": filepath.Dir(skill.FilePath),
			"disableModelInvocation": skill.DisableModelInvocation,
		})
	}
	return skills, nil
}

type modelRef struct {
	Provider string `json:"provider"`
	ModelID  string `json:"modelId"`
}

func refOf(ref string) modelRef {
	provider, id, _ := strings.Cut(ref, "/")
	return modelRef{provider, id}
}

func (s *Service) resolveModel(ctx context.Context, in hostInput) (any, error) {
	model, err := s.Models.Resolve(ctx, in.Text)
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Kind == fault.NoModel && strings.Contains(in.Text, "/") {
		return nil, errors.New(failure.Cause) // The remedy suggests another model, which is the person's to choose.
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := within(ctx, s.Timeout/4) // The module waits, and a provider that is slow to answer has refused nothing.
	defer cancel()
	if problem := s.Models.Standing(ctx, model.Info().Ref); problem != "" {
		return nil, errors.New(problem)
	}
	return refOf(model.Info().Ref), nil
}

func (s *Service) modelInfo(ctx context.Context, in hostInput) (any, error) {
	models := s.Models.Models(ctx)
	index := slices.IndexFunc(models, func(info agent.ModelInfo) bool { return info.Ref == in.Text })
	if index < 0 {
		return nil, nil
	}
	model := models[index]
	info := object{"model": refOf(model.Ref), "name": model.Name, "thinkingLevels": model.Thinking, "contextWindow": model.Window}
	if price := model.Price; price != nil && price.Input+price.Output > 0 {
		info["cost"] = object{"input": price.Input, "output": price.Output}
	}
	return info, nil
}

func (v *version) notice(ctx context.Context, in hostInput) (any, error) {
	s := v.service
	if in.Session != 0 {
		if _, err := s.Sessions.Get(ctx, in.Session); err != nil {
			_, err = orNothing("", err) // Nobody could see it.
			return nil, err
		}
	}
	if !v.notices.allows(s.Clock.Now(), mostNotices) {
		v.logOnce(fmt.Sprintf("more than %d notices a second: the rest are dropped", mostNotices))
		return nil, nil
	}
	s.Notices.Post(notice.Notice{Level: in.Level, Message: in.Text, Session: in.Session})
	if in.Session != 0 { // The words of a session's notice are not logged otherwise.
		v.log(string(in.Level), in.Text)
	}
	return nil, nil
}

func (s *Service) listSessions(ctx context.Context, _ hostInput) (any, error) {
	sessions, err := s.Sessions.List(ctx)
	list := []object{}
	for _, each := range sessions {
		if each.Settings.Kind == kinds.Folder && each.Relation != agent.Subagent {
			list = append(list, object{"id": each.ID, "title": each.Title, "cwd": each.Settings.Folder, "archived": each.Archived, "updatedAt": each.UpdatedAt})
		}
	}
	return list, err
}

// linkListForOwner adds the ids, which a page needs to open a session and which no transcript gets.
func (s *Service) linkListForOwner(ctx context.Context, in hostInput) (any, error) {
	type entry struct {
		team.Linked
		ConversationID int64 `json:"conversationId"`
	}
	linked, err := s.Team.List(ctx, in.Session)
	list := make([]entry, len(linked))
	for i, each := range linked {
		id, failure := s.Team.SessionAt(ctx, each.Address)
		list[i], err = entry{each, id}, cmp.Or(err, failure)
	}
	return list, err
}
