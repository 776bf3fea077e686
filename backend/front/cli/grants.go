package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
)

func (p *program) grantsCommand() *cobra.Command {
	list := func(ctx context.Context) ([]guard.Grant, error) {
		grants, err := p.app.Gate.Grants(ctx)
		return append([]guard.Grant{}, grants...), err // None is [] in JSON.
	}
	command := listing(p, "grants", "List what is allowed without asking", list, "ID\tWHERE\tALLOWS", grantRow)
	command.AddCommand(&cobra.Command{
		Use: "revoke ID", Short: "Take a grant back", Args: cobra.ExactArgs(1),
		RunE: p.does(func(ctx context.Context, args []string) error {
			grants, err := list(ctx)
			index := slices.IndexFunc(grants, func(grant guard.Grant) bool { return fmt.Sprint(grant.ID) == args[0] })
			if index < 0 {
				return cmp.Or[error](err, fault.New(fault.NotFound, "There is no grant %q.", args[0]).Fix("Use a number from `sidepocket grants`."))
			}
			return p.app.Gate.Revoke(grants[index].ID)
		}),
	})
	return command
}

var grantKinds = map[agent.EffectKind]string{agent.Visit: "the site ", agent.Network: "connections to ", agent.Remote: "the MCP tool ", agent.Phone: "the phone "}

func grantRow(grant guard.Grant) []string {
	where, what := cmp.Or(grant.Folder, "everywhere"), grantKinds[grant.Kind]+grant.Command
	if grant.Session != 0 {
		where = fmt.Sprint("session ", grant.Session)
	}
	if grant.Prefix {
		what += " … (any arguments)"
	}
	if grant.Access != "" {
		what += ", which may " + grant.Access
	}
	if grant.Folder == guard.OnPhone && grant.Session != 0 {
		where += ", on the phone"
	}
	return []string{fmt.Sprint(grant.ID), where, strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(what)}
}
