package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/extension"
)

func (p *program) extensionsCommand() *cobra.Command {
	list := func(ctx context.Context) ([]extension.Info, error) {
		p.app.Extensions.Start()
		p.app.Extensions.Ready(ctx)
		infos := p.app.Extensions.List()
		for i, info := range infos {
			if !info.Builtin && !info.Enabled {
				report, _ := p.app.Extensions.Inspect(info.Name) // Its file has just gone.
				infos[i].Missing = append(info.Missing, report.Missing...)
			}
		}
		return infos, nil
	}
	command := listing(p, "extensions", "List the drop-ins and the built-ins that can be turned off", list, "NAME\tKIND\tSTATE\tTOOLS\tABOUT", func(info extension.Info) []string {
		kind := "drop-in"
		if info.Builtin {
			kind = "built-in"
		}
		return []string{info.Name, kind, string(info.State), cmp.Or(strings.Join(info.Tools, ", "), "-"), safetext.Line(cmp.Or(info.Error, lacking(info.Missing), info.Description), 300)}
	})
	command.AddCommand(p.showExtensionCommand(), p.switchCommand("enable", "Turn one on; a drop-in then runs with your rights", extension.On), p.switchCommand("disable", "Turn one off", extension.Off))
	return command
}

func (p *program) switchCommand(verb, short string, state extension.State) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1),
		RunE: p.does(func(ctx context.Context, args []string) error {
			if err := p.app.Extensions.Enable(ctx, args[0], state == extension.On); err != nil {
				return err
			}
			for _, info := range p.app.Extensions.List() {
				if info.Name == args[0] && info.State == extension.Partial {
					return p.say("%s is partly on. %s", args[0], lacking(info.Missing))
				}
			}
			return p.say("%s is %s.", args[0], state)
		}),
	}
}

func lacking(missing []string) string {
	if len(missing) == 0 {
		return ""
	}
	return "It uses what Sidepocket does not have: " + strings.Join(missing, ", ") + "."
}

func (p *program) showExtensionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show NAME", Short: "Say what a drop-in declares and what it lacks here, without running it", Args: cobra.ExactArgs(1),
		RunE: p.does(func(_ context.Context, args []string) error {
			report, err := p.app.Extensions.Inspect(args[0])
			if err != nil {
				return err
			}
			var lines []string
			for _, each := range report.Declares {
				lines = append(lines, each.Kind+": "+strings.Join(each.Names, ", "))
			}
			lines = append(lines, cmp.Or(strings.TrimSpace(lacking(report.Missing)+" "+report.Problem), "Its code shows nothing that is missing here."))
			return p.say("%s", safetext.Printable(strings.Join(lines, "\n")))
		}),
	}
}
