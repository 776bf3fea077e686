package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sidepocket/backend/fault"
	"sidepocket/backend/phone"
)

func (p *program) devicesCommand() *cobra.Command {
	return listing(p, "devices", "List the phones", p.devices, "SERIAL\tNAME\tSTATE\tNOTE", func(device phone.Device) []string {
		note := device.Problem
		if note == "" && device.Default {
			note = "default"
		}
		return []string{device.Serial, device.Name, device.State, note}
	})
}

// devices fails without adb. No phone is an empty list, with the remedy on standard error.
func (p *program) devices(ctx context.Context) ([]phone.Device, error) {
	list := p.app.Phones.Devices(ctx)
	if !list.AdbFound {
		return nil, fault.New(fault.Device, "%s", list.Problem)
	}
	if list.Problem != "" {
		fmt.Fprintln(p.caller.Stderr, list.Problem)
	}
	return list.Devices, nil
}
