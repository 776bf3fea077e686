package extension

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/extension/js"
)

// unwrappable lists the tools that a version wraps, and that nothing here offers.
func (v *version) unwrappable() (missing []string) {
	for _, name := range v.Wraps {
		offered := slices.ContainsFunc(v.Tools, func(own tool) bool { return own.Name == name })
		for _, module := range v.service.Registry.Modules() {
			offered = offered || slices.ContainsFunc(module.Tools, func(other agent.Tool) bool { return other.Name == name })
		}
		if !offered {
			missing = append(missing, "the tool "+name)
		}
	}
	return missing
}

// wrap puts a module's wrapper in a tool's place. The gate judges each call that the wrapper makes of the tool, with the arguments that it gives.
func (s *Service) wrap(ctx context.Context, module string, session agent.Session, base agent.Tool) agent.Tool {
	v, off := s.use(module)
	var wraps []string
	if off == nil {
		defer v.calls.Done()
		wraps = v.Wraps
	} else {
		wraps = s.dutiesOf(module).Wraps // It may be back before the run ends.
	}
	if !slices.Contains(wraps, base.Name) || !slices.Contains(sessionKinds, session.Kind) || !s.serves(module, session) {
		return base
	}
	described := object{"name": base.Name, "description": base.Description, "parameters": base.Schema}
	wrapper := base
	if off == nil {
		wrapper = v.describeWrapper(ctx, base, described)
	}
	wrapper.Parallel = false
	wrapper.Prepare = func(ctx context.Context, call agent.Invocation, arguments json.RawMessage) (agent.Action, error) {
		if !s.enabled.Get()[module] {
			arguments, err := base.Validate(string(arguments))
			if err != nil {
				return agent.Action{}, err
			}
			return base.Prepare(ctx, call, arguments)
		}
		return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(ctx context.Context) (agent.Result, error) {
			return s.runWrapped(ctx, module, base, described, call, string(arguments))
		}}, nil
	}
	return wrapper
}

// describeWrapper gives a tool the description and the parameters that its wrapper shows.
func (v *version) describeWrapper(ctx context.Context, base agent.Tool, described object) agent.Tool {
	s := v.service
	limited, cancel := within(ctx, s.Timeout)
	defer cancel()
	var shown tool
	err := v.enter(limited, "describeWrapped", described, nil, &shown)
	if err != nil {
		shown = tool{Description: base.Description}
	}
	wrapper := base
	if shown.Parameters != nil {
		wrapper, err = agent.Tool{ToolSpec: agent.ToolSpec{Name: base.Name, Schema: withoutForeignPatterns(shown.Parameters)}, Kinds: base.Kinds, Prepare: base.Prepare}.Checked()
		wrapper.Brief, wrapper.BriefFor, wrapper.Added, wrapper.Polls = base.Brief, base.BriefFor, base.Added, base.Polls
	}
	if err != nil {
		s.report(v, "could not wrap the tool "+base.Name, err)
		wrapper = base // Its calls still go to the wrapper, which may be a guard.
	}
	wrapper.Description = shown.Description
	return wrapper
}

func (s *Service) runWrapped(ctx context.Context, module string, base agent.Tool, described object, call agent.Invocation, arguments string) (agent.Result, error) {
	v, err := s.use(module)
	if err != nil {
		return agent.Result{}, err
	}
	defer v.calls.Done()
	during, end := v.scopes.begin(call, &base)
	defer end()
	input := workOn(call.Session, message.Call{ID: call.CallID, Name: base.Name, Arguments: arguments})
	input.Scope, input.Wrapped = during.id, described
	result, err := v.execute(ctx, call, input)
	// The diff, the card and what the model has seen are those of the tool itself.
	during.mu.Lock()
	defer during.mu.Unlock()
	during.last.Parts, during.last.IsError = result.Parts, result.IsError
	if _, thrown := errors.AsType[*js.Error](err); during.failure != nil && (thrown || result.IsError && len(result.Parts) == 1 && result.Parts[0].Text == during.failure.Error()) {
		err = during.failure // It may be one that ends the run.
	}
	return during.last, err
}

type toolInput struct {
	Session, Scope int64
	Name           string
	Arguments      json.RawMessage
	// Wrapped asks for the tool that the scope's wrapper stands for, whose call has passed the hooks.
	Wrapped bool
	// Shown is what a person is shown in the place of arguments that hold a secret.
	Shown json.RawMessage
}

// callTool runs a tool for a module, as if the model had called it.
func (v *version) callTool(ctx context.Context, in toolInput) (any, error) {
	during := v.scopes.find(func(each *scope) bool { return each.id == in.Scope })
	result, err := v.runNested(ctx, during, in)
	if in.Wrapped && during != nil {
		during.mu.Lock()
		defer during.mu.Unlock()
		during.last, during.failure = result, err
	}
	if err != nil {
		result = agent.Errorf("%v", err)
	}
	return piMessage{Content: new(translator).outParts(result.Parts), IsError: result.IsError}, context.Cause(ctx)
}

func (v *version) runNested(ctx context.Context, during *scope, in toolInput) (none agent.Result, err error) {
	s, call := v.service, v.callNamed(in.Arguments)
	call.Name = in.Name
	invocation := agent.Invocation{CallID: call.ID, Budget: maxSection, Output: func(string) {}}
	if during != nil {
		invocation = during.call
	} else if invocation.Session, err = v.workIn(ctx, in.Session); err != nil {
		return none, err
	}
	session, tools := invocation.Session, s.Registry.Offered(invocation.Session)
	index := slices.IndexFunc(tools, func(each agent.Tool) bool { return each.Name == in.Name })
	var target agent.Tool
	switch {
	case in.Wrapped && during != nil && during.wrapped != nil:
		target, call.ID = *during.wrapped, invocation.CallID
	case in.Wrapped || index < 0:
		return none, fault.New(fault.NotFound, "The tool %s cannot be called now.", in.Name)
	default:
		target, invocation.CallID = tools[index], call.ID
	}
	for _, hooks := range s.Registry.Hooks() {
		if hooks.BeforeTool != nil && !in.Wrapped && in.Shown == nil {
			if err := hooks.BeforeTool(ctx, session, &call); err != nil {
				return none, err
			}
		}
	}
	arguments, err := target.Validate(call.Arguments)
	if err != nil {
		return none, err
	}
	action, err := target.Prepare(ctx, invocation, arguments)
	if err != nil {
		return none, err
	}
	if in.Shown != nil {
		call.Arguments = string(in.Shown)
	}
	return v.act(ctx, session, call, action)
}
