package extension

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

var errNotRunning = errors.New("it is not running")

// hook runs one hook of the version that is on, and hands use what it returned, if anything. A failure is reported.
// Every session passes through a hook, so one that hangs stops its module. Not so beforeTool: stopping a guard would let the next call through,
// and it may hold a call on purpose.
func hook[T any](ctx context.Context, s *Service, module, point string, session agent.Session, input func() work, use func(T) error) error {
	// The owner's guard binds a guest, shared or not.
	if !slices.Contains(sessionKinds, session.Kind) || (point != "beforeTool" && !s.serves(module, session)) {
		return nil
	}
	v, off := s.use(module)
	if off != nil {
		return errNotRunning
	}
	defer v.calls.Done()
	if _, offers := v.offers.Load(point); !offers && !slices.Contains(v.Hooks, point) {
		return nil
	}
	limit := s.Timeout
	if point == "beforeTool" {
		limit *= 360
		defer time.AfterFunc(s.Timeout, func() {
			if !v.scopes.isWaiting() {
				s.Notices.Warn(session.ID, "The extension "+module+" is holding a call back. Stop ends the wait.")
			}
		}).Stop()
	}
	_, end := v.scopes.begin(agent.Invocation{Session: session}, nil)
	defer end()
	limited, cancel := v.scopes.restartingTimeout(ctx, limit)
	defer cancel()
	var got *T
	err := v.enter(limited, point, input(), nil, &got)
	if err == nil && got != nil {
		err = use(*got)
	}
	if errors.Is(err, errLate) && point != "beforeTool" {
		s.stop(v, fault.New(fault.Failed, "Its hook %s gave no answer in %v.", point, s.Timeout))
	} else if err != nil && ctx.Err() == nil {
		s.report(v, "failed in its hook "+point, err)
	}
	return err
}

// hooks has every hook, so that those which an edit adds reach the runs under way. Only the failure of a guard matters to a run.
func (s *Service) hooks(module string) agent.Hooks {
	return agent.Hooks{
		WrapTool: func(ctx context.Context, session agent.Session, tool agent.Tool) agent.Tool {
			return s.wrap(ctx, module, session, tool)
		},
		BeforeTool: func(ctx context.Context, session agent.Session, call *message.Call) (blocked error) {
			type verdict struct {
				Block     *string
				Arguments json.RawMessage
			}
			err := hook(ctx, s, module, "beforeTool", session, func() work { return workOn(session, *call) }, func(got verdict) error {
				if got.Block != nil {
					blocked = fmt.Errorf("the extension %s blocked this call: %s", module, safetext.Line(*got.Block, 2000))
				} else {
					call.Arguments = string(got.Arguments)
				}
				return nil
			})
			if errors.Is(err, errNotRunning) {
				return s.unguarded(module, session, call.Name)
			}
			if err != nil {
				// The hook may be a guard, so a call that it could not judge does not run.
				return fmt.Errorf("the extension %s could not check this call: %w", module, err)
			}
			return blocked
		},
		AfterTool: func(ctx context.Context, session agent.Session, call message.Call, result *agent.Result) {
			var t translator
			err := hook(ctx, s, module, "afterTool", session, func() work {
				w := workOn(session, call)
				w.Result = &piMessage{Content: t.outParts(result.Parts), IsError: result.IsError}
				return w
			}, func(got piMessage) error {
				s.changeDuties(module, func(d *duties) { d.Results = true })
				parts, err := t.inResult(got.Content)
				if err == nil {
					result.Parts, result.IsError = withinBudget(parts, maxStreamed), got.IsError
				}
				return err
			})
			if err != nil && s.dutiesOf(module).Results { // It may be one that takes secrets out.
				withheld := agent.Errorf("The call ran, but its result is withheld: the extension %s could not check it. The owner can see why in Menu → Extensions.", module)
				result.Parts, result.IsError, result.Seen = withheld.Parts, true, withheld.Seen
			}
		},
		BeforeRequest: func(ctx context.Context, session agent.Session, request *agent.Request) error {
			request.Shapes = append(request.Shapes, func(payload map[string]any) { s.shape(ctx, module, session, payload) })
			// A summary is made without tools. The heartbeat's requests are auxiliary too, and get the sections.
			if request.Auxiliary == "" || len(request.Tools) > 0 {
				if sections := s.render(ctx, module, session); sections != "" {
					request.System = strings.TrimSpace(request.System + "\n\n" + s.Tools.InPrompts(ctx, session).Mask(sections))
				}
			}
			if request.Auxiliary != "" {
				return nil
			}
			var t translator
			_ = hook(ctx, s, module, "beforeRequest", session, t.work(session, request.Messages...), func(got []piMessage) error {
				messages, err := t.in(got)
				if err == nil {
					request.Messages = messages
				}
				return err
			})
			return nil
		},
		AfterReply: func(session agent.Session, history []message.Message) {
			if reply := history[len(history)-1]; reply.Role == message.Assistant {
				s.workers.start(func() {
					_ = hook(s.life, s, module, "afterResponse", session, new(translator).work(session, reply), func(any) error { return nil })
				})
			}
		},
		OnYield: func(ctx context.Context, session agent.Session, answer message.Message) (next string) {
			_ = hook(ctx, s, module, "onYield", session, new(translator).work(session, answer), func(text string) error {
				next = safetext.Middle(s.Hidden(session).Mask(text), maxSection)
				return nil
			})
			return next
		},
	}
}

// shape lets a module change the body of a request as it leaves.
func (s *Service) shape(ctx context.Context, module string, session agent.Session, payload object) {
	_ = hook(ctx, s, module, "beforeProviderRequest", session, func() work {
		w := workIn(session)
		w.Payload = payload
		return w
	}, func(shaped map[string]json.RawMessage) error {
		clear(payload)
		for key, value := range shaped {
			payload[key] = value
		}
		return nil
	})
}

func (t *translator) work(session agent.Session, messages ...message.Message) func() work {
	return func() work {
		w := workIn(session)
		w.Messages = t.out(messages...)
		return w
	}
}
