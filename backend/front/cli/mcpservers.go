package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/mcpclient"
	"sidepocket/backend/front/instance"
)

var serverStates = map[mcpclient.State]string{mcpclient.Idle: "ready", mcpclient.NeedsSignIn: "needs a sign-in"}

// serverCommands manage the MCP servers that Sidepocket uses.
func (p *program) serverCommands() []*cobra.Command {
	list := func(context.Context) ([]mcpclient.Server, error) { return p.app.MCP.List().Servers, nil }
	return []*cobra.Command{
		p.addServersCommand(),
		listing(p, "list", "List the MCP servers", list, "NAME\tSTATE\tTOOLS\tPROMPTS\tRESOURCES\tPLACE", func(s mcpclient.Server) []string {
			state, reworded := serverStates[s.State]
			if !reworded {
				state = string(s.State)
			}
			return []string{s.Name, state, fmt.Sprint(len(s.Tools)), fmt.Sprint(len(s.Prompts)), fmt.Sprint(s.Resources), s.Place}
		}),
		p.serverCommand("remove", "Remove an MCP server, and revoke its sign-in", "Removed %s.", func(ctx context.Context, id int64) error {
			return p.app.MCP.Remove(ctx, id)
		}),
		p.serverCommand("signin", "Sign in to an MCP server, in a browser on this computer", "Signed in to %s.", func(ctx context.Context, id int64) error {
			defer p.app.MCP.Settled(ctx) // This process may end with the command, and the tools have to be listed by then.
			return p.app.MCP.SignIn(ctx, id, func(page string) error {
				_, err := fmt.Fprintf(p.caller.Stderr, "Open this page in a browser on this computer:\n%s\n", safetext.Printable(page))
				return err
			})
		}),
		p.serverCommand("signout", "Revoke an MCP server's sign-in", "Signed out of %s.", func(ctx context.Context, id int64) error {
			defer p.app.MCP.Settled(ctx)
			return p.app.MCP.SignOut(ctx, id)
		}),
	}
}

func (p *program) serverNamed(name string) (mcpclient.Server, error) {
	servers := p.app.MCP.List().Servers
	if i := slices.IndexFunc(servers, func(s mcpclient.Server) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return servers[i], nil
	}
	return mcpclient.Server{}, fault.New(fault.NotFound, "There is no MCP server %q.", name).Fix("Use a name from `sidepocket mcp list`.")
}

func (p *program) serverCommand(verb, short, done string, work func(ctx context.Context, id int64) error) *cobra.Command {
	return &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1), RunE: p.does(func(ctx context.Context, args []string) error {
		server, err := p.serverNamed(args[0])
		if err != nil {
			return err
		}
		defer p.app.Events.Subscribe(func(e event.Event) {
			if n, _ := e.(notice.Notice); n.Topic == mcpclient.UnrevokedTopic {
				fmt.Fprintln(p.caller.Stderr, n.Message)
			}
		})()
		if err := work(ctx, server.ID); err != nil {
			return err
		}
		return p.say(done, server.Name)
	})}
}

func (p *program) addServersCommand() *cobra.Command {
	var given []string
	command := &cobra.Command{
		Use: "add", Short: "Add the MCP servers of a block on standard input", Args: cobra.NoArgs,
		Long: "Adds every server of an mcpServers block, as Claude Desktop, Claude Code, Cursor or VS Code has it, or none.\n" +
			"${NAME} takes its value from this shell's environment, and ${workspaceFolder} is the current folder.",
		RunE: p.does(func(ctx context.Context, _ []string) error {
			if p.caller.CanPrompt {
				fmt.Fprintln(p.caller.Stderr, "Paste an mcpServers block, then press Ctrl+D on a new line.")
			}
			block, err := p.readText(ctx, instance.All)
			if err != nil {
				return err
			}
			known := map[string]string{}
			for _, pair := range slices.Concat(p.caller.Env, given) {
				name, value, _ := strings.Cut(pair, "=")
				known[name] = value
			}
			candidates, err := p.app.MCP.Review(block, mcpclient.Origin{Dir: p.caller.Dir, Getenv: func(name string) string { return known[name] }})
			if err != nil {
				return err
			}
			answers, err := p.askForValues(ctx, candidates)
			if err != nil {
				return err
			}
			if err := p.app.MCP.Adopt(ctx, candidates, answers); err != nil {
				return err
			}
			p.app.MCP.Settled(ctx) // This process may end with the command, and the tools have to be listed by then.
			for _, each := range candidates {
				if err := p.reportAdded(each.Name); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	command.Flags().StringArrayVar(&given, "set", nil, "a placeholder's value, as `NAME=VALUE` or input:ID=VALUE")
	return command
}

func (p *program) askForValues(ctx context.Context, candidates []mcpclient.Candidate) (map[string]string, error) {
	answers := map[string]string{}
	for _, each := range candidates {
		for _, need := range each.Needs {
			if need.Known || answers[need.Name] != "" {
				continue
			}
			if !p.caller.CanPrompt {
				return nil, fault.New(fault.Invalid, "The server %s uses ${%s}, which has no value.", each.Name, need.Name).
					Fix("Set it in the environment, or give --set %s=VALUE.", need.Name)
			}
			how := instance.Line
			if need.Secret {
				how = instance.Secret
			}
			fmt.Fprintf(p.caller.Stderr, "%s for %s: ", strings.TrimSpace(need.About+" ${"+need.Name+"}"), each.Name)
			var err error
			if answers[need.Name], err = p.readText(ctx, how); err != nil {
				return nil, err
			}
		}
	}
	return answers, nil
}

func (p *program) reportAdded(name string) error {
	server, err := p.serverNamed(name)
	switch {
	case err != nil:
		return err
	case server.State == mcpclient.NeedsSignIn:
		return p.say("Added %s. It needs a sign-in: run `sidepocket mcp signin %q`.", name, name)
	case server.State == mcpclient.Failed:
		return p.say("Added %s, but it does not work yet. %s", name, safetext.Printable(server.Problem))
	case server.State == mcpclient.Off:
		return p.say("Added %s, turned off.", name)
	}
	return p.say("Added %s. Tools: %d, prompts: %d, resources: %d.", name, len(server.Tools), len(server.Prompts), server.Resources)
}
