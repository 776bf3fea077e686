package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/doctor"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

func (p *program) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the keychain, models, adb, browser and database", Args: cobra.NoArgs,
		RunE: p.does(func(ctx context.Context, _ []string) error {
			p.tell(Unheeded(p.app, p.caller.Request))
			findings := p.app.Doctor().Examine(ctx)
			fmt.Fprint(p.caller.Stdout, safetext.Printable(doctor.Table(findings)))
			return failedChecks(findings)
		}),
	}
}

func failedChecks(findings []doctor.Finding) error {
	var broken []string
	for _, finding := range findings {
		if !finding.OK && !finding.Optional {
			broken = append(broken, finding.Name)
		}
	}
	if len(broken) > 0 {
		return fault.New(fault.Failed, "A needed check failed: %s.", strings.Join(broken, ", ")).Fix("Its line says what to do.")
	}
	return nil
}
