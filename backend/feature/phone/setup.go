package phone

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/sdk"
)

// emulatorLimit is how long an emulator may take to show itself to adb, which it does long before Android is up.
const emulatorLimit = 2 * time.Minute

// ToolsOffer is the ways to get adb on this computer.
type ToolsOffer struct {
	// Address is what DownloadTools would fetch, or "" when there is nothing to fetch for this computer.
	Address string `json:"address"`
	Licence string `json:"licence"`
	// Folder is where the download would go.
	Folder string `json:"folder"`
	// Command is the package manager's.
	Command string `json:"command"`
	// Scrcpy is what DownloadScrcpy would fetch.
	Scrcpy string `json:"scrcpy"`
}

// ToolsProgress is the event published during DownloadTools, in bytes. Total is 0 when it is unknown.
type ToolsProgress struct {
	Completed int64 `json:"completed"`
	Total     int64 `json:"total"`
}

// EventName implements event.Event.
func (ToolsProgress) EventName() string { return "toolsDownload" }

// ToolsOffer says how adb can be had.
func (s *Service) ToolsOffer() ToolsOffer {
	return ToolsOffer{
		Address: sdk.ToolsAddress(s.options.Getenv), Licence: sdk.Licence, Scrcpy: s.scrcpy.Address,
		Folder: filepath.Join(s.options.DataDir, sdk.ToolsFolder), Command: sdk.InstallCommand(s.options.Getenv),
	}
}

// DownloadTools gets platform-tools. Call it only for a person who has accepted their licence.
func (s *Service) DownloadTools(ctx context.Context) error {
	offer := s.ToolsOffer()
	if offer.Address == "" {
		return fault.New(fault.Device, "Google offers no platform-tools for this kind of computer.").Fix("Install adb with `%s`.", offer.Command)
	}
	return sdk.DownloadTools(ctx, offer.Address, s.options.DataDir, func(completed, total int64) {
		s.options.Events.Publish(ToolsProgress{Completed: completed, Total: total})
	})
}

// Emulators names the SDK's virtual devices.
func (s *Service) Emulators(ctx context.Context) ([]string, error) {
	return sdk.Emulators(ctx, s.options.Getenv)
}

// StartEmulator starts a virtual device, and returns when adb lists a new device or the emulator has ended.
func (s *Service) StartEmulator(ctx context.Context, name string) error {
	before, err := s.adb.Devices(ctx)
	if err != nil {
		return err
	}
	logs := filepath.Join(s.options.DataDir, "logs")
	_ = os.MkdirAll(logs, 0o700) // A failure shows when the log is made.
	ctx, cancel := context.WithTimeoutCause(ctx, emulatorLimit, fault.New(fault.Device, "The emulator %s runs, but adb does not list it.", name).
		Fix("Look at its window, or close it and choose Cold Boot in Android Studio's Device Manager."))
	defer cancel()
	ctx, ended := context.WithCancelCause(ctx)
	defer ended(nil)
	if err := sdk.StartEmulator(ctx, s.options.Getenv, name, logs, ended); err != nil {
		return err
	}
	isNew := func(device adb.Device) bool {
		return !slices.ContainsFunc(before, func(old adb.Device) bool { return old.Serial == device.Serial })
	}
	return s.track(ctx, func(devices []adb.Device) bool { return !slices.ContainsFunc(devices, isNew) })
}

// Connect attaches a phone over Wi-Fi. With a code it pairs instead, at the address shown beside the code.
// That port takes no connections: adb finds a paired phone by itself, or else Connect is called again without a code.
func (s *Service) Connect(ctx context.Context, address, pairingCode string) error {
	address = strings.TrimSpace(address)
	if code := strings.Join(strings.Fields(pairingCode), ""); code != "" {
		return s.adb.Pair(ctx, address, code)
	}
	return s.adb.Connect(ctx, address)
}
