package task

import (
	"context"
	"errors"
	"io"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/phone/android"
)

const installTool = "install_apk"

type installArgs struct {
	Name string `json:"name"`
}

// Install is the Order that installs an app. Whoever gives it must have had that allowed.
func Install(name string, apk io.Reader) Order {
	return Order{Call: *newCall(installTool, installArgs{Name: name}), apk: apk}
}

// InstallTool takes its file from an Order, so no model can use it.
func InstallTool() agent.Tool {
	tool := agent.NewTool(installTool, "Install an app.", prepareInstall).For(kinds.Task)
	tool.Offered = Driven
	return tool
}

func prepareInstall(_ context.Context, call agent.Invocation, args installArgs) (agent.Action, error) {
	p, _ := call.Policy.(*policy)
	if p == nil || p.apk == nil {
		return agent.Action{}, errors.New("there is no file to install")
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.Gesture}, Run: func(ctx context.Context) (agent.Result, error) {
		return p.act(ctx, move{anywhere: true}, func(phone *android.Phone) (string, error) {
			p.apps = nil // They are listed anew.
			return "Installed " + safetext.Quoted(args.Name, 100) + ". Open it with launch_app.", phone.Install(ctx, p.apk)
		})
	}}, nil
}
