package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/front/mcpserver"
)

func (p *program) mcpCommand() *cobra.Command {
	var mode string
	options := mcpserver.Options{HasWindow: p.hasWindow, CheckModel: p.checkModels}
	command := &cobra.Command{
		Use: "mcp", Short: "Offer the phone to another agent over standard input and output, or manage the MCP servers that Sidepocket uses",
		Args: func(command *cobra.Command, args []string) (err error) {
			if options.Mode, err = agent.ParseMode(mode); err != nil {
				return err
			}
			p.invocation.ServesMCP = true
			return cobra.NoArgs(command, args)
		},
		RunE: p.does(func(ctx context.Context, _ []string) error {
			if p.caller.CanPrompt {
				fmt.Fprintln(p.caller.Stderr, "This waits for an MCP client. Give that client `sidepocket mcp` as a server's command; Ctrl+C ends it here.")
			}
			if err := p.checkAdb(true); err != nil {
				return err
			}
			ctx, release := clock.While(ctx, p.caller.Owned)
			defer release()
			return mcpserver.Serve(ctx, p.app, options, p.caller.Stdin(ctx), p.caller.Stdout)
		}),
	}
	command.Flags().StringVar(&mode, "mode", string(agent.Ask), "the `MODE`: plan (only looks), ask or auto")
	command.Flags().StringVar(&options.Model, "model", "", "the `MODEL` for whole tasks, as provider/modelId or a bare id")
	command.AddCommand(p.serverCommands()...)
	return command
}
