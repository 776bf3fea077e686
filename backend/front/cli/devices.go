package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/base/doctor"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone"
)

func (p *program) devicesCommand() *cobra.Command {
	command := listing(p, "devices", "List the phones", p.devices, "SERIAL\tNAME\tSTATE\tNOTE", func(device phone.Device) []string {
		note := device.Problem
		if note == "" && device.Default {
			note = "default"
		}
		if device.ASCIIOnly {
			note = strings.TrimPrefix(note+". "+phone.ASCIIOnlyNote, ". ")
		}
		return []string{device.Serial, device.Name, device.State, note}
	})
	command.AddCommand(p.checkPhoneCommand(), p.resumePhoneCommand(), &cobra.Command{
		Use: "get-scrcpy", Short: "Download scrcpy's server, through which text outside ASCII is typed", Args: cobra.NoArgs,
		RunE: p.does(func(ctx context.Context, _ []string) error {
			if err := p.app.Phones.DownloadScrcpy(ctx); err != nil {
				return err
			}
			fmt.Fprintln(p.caller.Stdout, "Downloaded and checked", safetext.Printable(p.app.Phones.ToolsOffer().Scrcpy))
			return nil
		}),
	})
	return command
}

func (p *program) resumePhoneCommand() *cobra.Command {
	return &cobra.Command{
		Use: "resume [SERIAL]", Short: "Give a phone that you took over back to the tasks", Args: cobra.MaximumNArgs(1),
		RunE: p.does(func(_ context.Context, args []string) error {
			if serial := strings.Join(args, ""); serial != "" && !p.app.Phones.UseOf(serial).Paused {
				return fault.New(fault.NotFound, "Nobody has taken over %s.", safetext.Quoted(serial, 100)).Fix("Leave the serial out to resume every phone.")
			} else if err := p.app.Phones.Resume(serial); err != nil {
				return err
			}
			return p.say("The tasks have the phone again.")
		}),
	}
}

func (p *program) checkPhoneCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check [SERIAL]", Short: "Try each thing that tasks rely on, and save a report with no personal data", Args: cobra.MaximumNArgs(1),
		RunE: p.does(func(ctx context.Context, args []string) error {
			if err := p.checkAdb(true); err != nil {
				return err
			}
			checkup, err := p.app.Phones.Check(ctx, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if fmt.Fprint(p.caller.Stdout, safetext.Printable(doctor.Table(checkup.Findings))); checkup.Report != "" {
				fmt.Fprintln(p.caller.Stderr, "Saved", safetext.Printable(checkup.Report))
			}
			return failedChecks(checkup.Findings)
		}),
	}
}

// devices fails without adb. No phone is an empty list, with the remedy on standard error.
func (p *program) devices(ctx context.Context) ([]phone.Device, error) {
	if err := p.checkAdb(true); err != nil {
		return nil, err
	}
	list := p.app.Phones.Devices(ctx)
	if !list.AdbFound {
		return nil, fault.New(fault.Device, "%s", list.Problem)
	}
	if list.Problem != "" {
		fmt.Fprintln(p.caller.Stderr, list.Problem)
	}
	return list.Devices, nil
}

func (p *program) screenCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use: "screen SERIAL", Short: "Print a phone's elements as the model gets them, and save its picture", Args: cobra.ExactArgs(1),
		RunE: p.does(func(ctx context.Context, args []string) error {
			if err := p.checkAdb(true); err != nil {
				return err
			}
			sight, err := p.app.Phones.Look(ctx, args[0])
			if err != nil {
				return err
			}
			if _, err := fmt.Fprint(p.caller.Stdout, safetext.Printable(sight.List)); err != nil {
				return err
			}
			if sight.Picture == nil {
				return fault.New(fault.Device, "The phone gave no picture, so none was saved.").Fix("Unlock it, go to its home screen and try again.")
			}
			path := folder.Resolve(p.caller.Dir, out)
			if err := os.WriteFile(path, sight.Picture, 0o600); err != nil {
				return fault.New(fault.Failed, "The picture cannot be saved: %v.", err).Fix("Name a file in a folder that exists with --out.")
			}
			fmt.Fprintln(p.caller.Stderr, "Saved", safetext.Printable(path))
			return nil
		}),
	}
	command.Flags().StringVar(&out, "out", "screen.jpg", "where the JPEG goes, a `FILE`")
	return command
}
