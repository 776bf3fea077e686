package extension

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/sandbox"
	"sidepocket/backend/feature/tools/shell"
)

// What a module does through env passes the gate, the sandbox and Undo, as a model's own call would: its arguments are often a model's.

const longestCommand = 2 * time.Hour

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

type envInput struct {
	Session       int64
	Command, Path string
	Data          []byte
	Lent          []string
	Append        bool
	Seconds       float64
	// OnlyReads is for a section, which nobody would expect to change or to ask anything.
	OnlyReads bool
}

func (v *version) callNamed(arguments any) message.Call {
	encoded, _ := json.Marshal(arguments) // Plain values.
	return message.Call{ID: "call_" + rand.Text()[:16], Name: v.name, Arguments: string(encoded)}
}

func (v *version) act(ctx context.Context, session agent.Session, call message.Call, action agent.Action) (agent.Result, error) {
	defer v.scopes.wait()()
	return (&agent.Loop{Registry: v.service.Registry, Gate: v.service.Gate}).Act(ctx, session, call, action)
}

func (v *version) exec(ctx context.Context, in envInput, write func(string)) (any, error) {
	session, err := v.workIn(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	if in.OnlyReads {
		session.Mode = agent.Plan
	}
	commands := v.service.Tools.Shell()
	command := shell.Command{Keep: 2, OnOutput: write, Request: sandbox.Request{
		Session: session, Lent: in.Lent, Call: v.callNamed(object{"command": in.Command}), Effect: commands.Effect(ctx, session, agent.Effect{Command: in.Command}),
	}}
	outcome, limit := object{"timedOut": true}, longestCommand
	if in.Seconds > 0 {
		limit = time.Duration(min(in.Seconds, limit.Seconds()) * float64(time.Second))
	}
	_, err = v.act(ctx, session, command.Call, agent.Action{
		Effect: command.Effect, Hear: func(admission agent.Admission) { command.Admission = admission },
		Run: func(ctx context.Context) (agent.Result, error) {
			process, err := commands.Start(ctx, command)
			if err != nil {
				return agent.Result{}, err
			}
			defer process.Kill()
			if process.Await(ctx, limit) {
				outcome = object{"exitCode": process.ExitCode()}
			}
			return agent.Result{}, context.Cause(ctx)
		},
	})
	return outcome, err
}

func (v *version) onFile(ctx context.Context, in envInput, kind agent.EffectKind, run func(path string) error) (any, error) {
	session, err := v.workIn(ctx, in.Session)
	if err != nil {
		return nil, err
	}
	if in.OnlyReads {
		session.Mode = agent.Plan
	}
	effect := agent.Effect{Kind: kind, Path: folder.Resolve(session.Folder, in.Path), Named: in.Path}
	_, err = v.act(ctx, session, v.callNamed(object{"path": in.Path}), agent.Action{Effect: effect, Run: func(context.Context) (agent.Result, error) {
		if folder.Resolve("", effect.Path) != effect.Path {
			return agent.Result{}, fault.New(fault.Refused, "%s has become a link.", in.Path)
		}
		return agent.Result{}, run(effect.Path)
	}})
	return effect.Path, err
}

// mayRead gives the path that the module may go on to read.
func (v *version) mayRead(ctx context.Context, in envInput) (any, error) {
	if !in.OnlyReads {
		return v.onFile(ctx, in, agent.Read, func(string) error { return nil })
	}
	// No model chooses what a section reads, and nobody could be asked in time. But whoever wrote the folder chooses where its links lead.
	session, err := v.workIn(ctx, in.Session)
	path := folder.Resolve("", in.Path)
	if err == nil && folder.Holds(session.Folder, in.Path) && !folder.Holds(folder.Resolve("", session.Folder), path) {
		err = fault.New(fault.Refused, "Not run: %s is a link out of the folder.", in.Path)
	}
	return path, err
}

func (v *version) isHidden(ctx context.Context, in hostInput) (any, error) {
	session, err := v.workIn(ctx, in.Session)
	return v.service.holdsHidden(ctx, session, in.Text), err
}

func (v *version) writeFile(ctx context.Context, in envInput) (any, error) {
	return v.onFile(ctx, in, agent.Edit, func(path string) error {
		data, mode := in.Data, os.FileMode(0o644)
		if info, err := os.Stat(path); err == nil {
			if !info.Mode().IsRegular() {
				return fault.New(fault.Invalid, "%s is not a file.", in.Path)
			}
			mode = info.Mode().Perm()
			if in.Append {
				before, err := os.ReadFile(path)
				if err != nil {
					return err
				}
				data = append(before, data...)
			}
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		return folder.ReplaceIn(filepath.Dir(path), filepath.Base(path), data, mode)
	})
}

// commandEnv gives the variables that the drop-ins add to a command, as NAME=value. One that fails or is late adds none.
func (s *Service) commandEnv(ctx context.Context, session agent.Session, command string) (pairs []string) {
	for _, v := range s.running() {
		if _, offers := v.offers.Load("commandEnv"); offers && slices.Contains(sessionKinds, session.Kind) && s.serves(v.name, session) {
			pairs = append(pairs, v.lend(ctx, session, command)...)
		}
		v.calls.Done()
	}
	return pairs
}

func (v *version) lend(ctx context.Context, session agent.Session, command string) (pairs []string) {
	limited, cancel := within(ctx, v.service.Timeout/2)
	defer cancel()
	var variables map[string]string
	err := v.enter(limited, "commandEnv", object{"conversationId": session.ID, "command": command, "cwd": session.Folder}, nil, &variables)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if !variableName.MatchString(name) || strings.ContainsRune(variables[name], 0) {
			err = cmp.Or(err, fmt.Errorf("%q cannot be a variable", name))
		}
		pairs = append(pairs, name+"="+variables[name])
	}
	if err != nil && ctx.Err() == nil {
		v.service.report(v, "gave a command no variables", err)
		return nil
	}
	return pairs
}
