package mcpserver

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
)

type taskArgs struct {
	Task string `json:"task" jsonschema:"What to do, in plain words and complete in itself"`
	phoneArgs
}

// runTask gives a whole task to the app's own model. A client that gives up the call stops the task.
func (s *server) runTask(ctx context.Context, request *mcp.CallToolRequest, args taskArgs) (*mcp.CallToolResult, any, error) {
	// Only the person answers a request, and as a task their code would go to the model.
	if s.app.Registry.IsSecret(ctx, agent.Session{}, args.Task) {
		return answer(true, "Not done: this may hold the code or password that a task is waiting for. The person gives that in Sidepocket."), nil, nil
	}
	if err := s.CheckModel(ctx, s.Model); err != nil {
		return nil, nil, err
	}
	p, err := s.phone(ctx, args.Serial)
	if err != nil {
		return nil, nil, err
	}
	defaults, by := s.app.Models.Default(ctx), s.agent(request)
	by.Settings.Model, by.Settings.Thinking = cmp.Or(s.Model, defaults.Model), defaults.Thinking
	done, err := p.Task(ctx, by, args.Task, progress(ctx, request))
	if err != nil {
		return nil, nil, err
	}
	return answer(done.Failed, done.Result), nil, nil
}

// progress names each step to a client that has asked for that, which also keeps many from giving up the call.
func progress(ctx context.Context, request *mcp.CallToolRequest) func(session.Entry) {
	token, steps := request.Params.GetProgressToken(), 0.0
	return func(entry session.Entry) {
		if token != nil {
			for _, call := range entry.Message.Calls() {
				steps++
				// The name alone, since the arguments may be a password. A client that has gone ends the call.
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: steps, Message: call.Name})
			}
		}
	}
}
