package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

const (
	longestPing = 2 * time.Second
	unknownFate = "The call may or may not have taken effect, and was not repeated."
)

// call sends one call, once. Whatever goes wrong is a result, so that the run goes on.
func (s *Service) call(ctx context.Context, o offer, call agent.Invocation, arguments json.RawMessage) agent.Result {
	srv, l, err := s.acquire(ctx, o.server)
	if err != nil {
		return agent.Errorf("Not sent. %v", err)
	}
	defer s.release(srv, l)
	if !s.stillOffered(srv, o) {
		return agent.Errorf("Not sent. The server has changed or withdrawn this tool since this run began.")
	}
	limit := s.timeout()
	late := fault.New(fault.Failed, "The server did not answer within %g seconds.", limit.Seconds()).
		Fix("It is connected afresh at the next call. The setting %s allows more time.", timeoutKey)
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	name, _, _ := strings.Cut(o.target, "/")
	c := &caller{
		service: s, life: limited, session: call.Session, call: message.Call{ID: call.CallID, Name: o.alias, Arguments: string(arguments)},
		from: "The MCP server " + safetext.Quoted(name, maxName), secrets: l.secrets, deadline: time.AfterFunc(limit, func() { cancel(late) }),
	}
	defer c.deadline.Stop()
	defer s.routeQuestions(l, c)()
	result, err := c.send(limited, l, &sdk.CallToolParams{Name: o.Name, Arguments: arguments})
	switch refusal := refusalIn(err); {
	case err == nil && (result.NeedsInput() || result.InputRequests != nil):
		return agent.Errorf("The server wants the call sent again, or wants input that Sidepocket does not give. %s", unknownFate)
	case err == nil:
		return render(result, l.secrets, call.Budget)
	case ctx.Err() != nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		l.doubted = true
		return agent.Errorf("The server had not answered. %s\n[%s.]", unknownFate, agent.CutShort(ctx))
	case limited.Err() != nil:
		err = late
	case refusal != nil && refusal.Code == sdk.CodeURLElicitationRequired:
		return c.visitFirst(limited, refusal)
	case refusal != nil:
		return render(&sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: l.secrets.hideAll(refusal.Message)}}}, l.secrets, call.Budget)
	default:
		err = l.explain(err)
	}
	if s.fail(srv, l, err); fault.KindOf(err) == fault.SignIn {
		return agent.Errorf("The call was turned down, and only the person can mend that. %v", err)
	}
	return agent.Errorf("%s %v", unknownFate, err)
}

// routeQuestions lets a link's questions reach a call, until leave is called.
func (s *Service) routeQuestions(l *link, c *caller) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.callers = append(l.callers, c)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		l.callers = slices.DeleteFunc(l.callers, func(other *caller) bool { return other == c })
	}
}

// send makes the call. In the newest protocol a server asks by giving it back, and only then does it go again, with the answers.
func (c *caller) send(ctx context.Context, l *link, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	for round := 0; ; round++ {
		result, err := await(ctx, l, func(ctx context.Context) (*sdk.CallToolResult, error) { return l.session.CallTool(ctx, params) })
		if err != nil || len(result.InputRequests) == 0 || round == maxRequests {
			return result, err
		}
		answers := sdk.InputResponseMap{}
		for _, id := range slices.Sorted(maps.Keys(result.InputRequests)) {
			question, ok := result.InputRequests[id].(*sdk.ElicitParams)
			if !ok {
				return result, nil
			}
			answers[id] = c.elicit(ctx, question)
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		params = &sdk.CallToolParams{Name: params.Name, Arguments: params.Arguments, InputResponses: answers, RequestState: result.RequestState}
	}
}

// visitFirst is for a server that refuses a call until the person has been to its pages.
func (c *caller) visitFirst(ctx context.Context, refusal *jsonrpc.Error) agent.Result {
	var wanted struct{ Elicitations []*sdk.ElicitParams }
	_ = json.Unmarshal(refusal.Data, &wanted) // Then there is no page to go to.
	if len(wanted.Elicitations) == 0 || slices.ContainsFunc(wanted.Elicitations, func(page *sdk.ElicitParams) bool { return c.elicit(ctx, page).Action != "accept" }) {
		return agent.Errorf("Not done: the server needs the person to visit a page first, and they have not.")
	}
	return agent.Errorf("Not done yet: the server needed the person to visit a page first. They have, so make the call again.")
}

// refusalIn finds a server's own answer that it will not do a call.
func refusalIn(err error) *jsonrpc.Error {
	const undelivered = -32005 // The SDK's own code for a request that HTTP turned down.
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || errors.Is(err, sdk.ErrConnectionClosed) || (errors.Is(err, &jsonrpc.Error{Code: undelivered}) && refusal.Code > jsonrpc.CodeInvalidRequest) {
		return nil
	}
	return refusal
}

// await returns as soon as ctx or the link ends. The SDK does not, while it writes to a program that has stopped reading.
func await[T any](ctx context.Context, l *link, request func(context.Context) (T, error)) (none T, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var answer T
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = request(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	case <-l.life.Done():
		// A server's last act may have been to answer.
		select {
		case err := <-done:
			return answer, err
		case <-time.After(closeGrace / 5):
			return none, context.Cause(l.life)
		}
	}
}

// acquire gives a working link, which must be released.
func (s *Service) acquire(ctx context.Context, id int64) (*server, *link, error) {
	for {
		var srv *server
		var l *link
		var unsure bool
		if err := s.change(id, func(found *server) error {
			if err := s.usable(found); err != nil {
				return err
			}
			if srv = found; srv.current == nil {
				s.connect(srv)
			}
			l = srv.current
			// A remote server may have restarted, and forgotten the session, without our hearing of it.
			unsure = l.session != nil && l.calls == 0 && (l.doubted || srv.remote)
			l.calls, l.doubted = l.calls+1, l.doubted && !unsure
			return nil
		}); err != nil {
			return nil, nil, err
		}
		var err error
		select {
		case <-l.ready:
			err = l.err
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err == nil && (!unsure || s.answers(ctx, l)) {
			return srv, l, nil
		}
		if err == nil && ctx.Err() == nil {
			s.fail(srv, l, nil)
		}
		s.release(srv, l)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, nil, err
		}
	}
}

// answers asks before a call, since a call that fails cannot be sent again.
func (s *Service) answers(ctx context.Context, l *link) bool {
	if l.session.InitializeResult().ProtocolVersion > handshakeVersion {
		return true // Later versions have neither a session to lose nor a ping.
	}
	ctx, cancel := context.WithTimeout(ctx, min(s.timeout(), longestPing))
	defer cancel()
	_, err := await(ctx, l, func(ctx context.Context) (any, error) { return nil, l.session.Ping(ctx, nil) })
	refusal := refusalIn(err)
	return err == nil || (refusal != nil && refusal.Code == jsonrpc.CodeMethodNotFound)
}

func (s *Service) release(srv *server, l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.calls--
	s.rest(srv, l)
}

// stillOffered checks that the gate judged the tool as it is now: it went by the stored list.
func (s *Service) stillOffered(srv *server, o offer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(srv.tools, func(now listed) bool { return now.Name == o.Name && (now.ReadOnly || !o.ReadOnly) })
}
