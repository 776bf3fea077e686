package phone

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/sdk"
)

// identifyLimit keeps one frozen phone from holding up the list.
const identifyLimit = 5 * time.Second

// Devices lists the phones now, starting the adb server if it is not running.
func (s *Service) Devices(ctx context.Context) DeviceList {
	devices, err := s.adb.Devices(ctx)
	if err == nil {
		s.resumeWatching()
	}
	return s.describe(ctx, devices, err)
}

// Connected reports whether a phone is ready. It starts adb's server only if start is true.
func (s *Service) Connected(ctx context.Context, start bool) bool {
	if !start && !s.adb.Running(ctx) {
		return false
	}
	devices, _ := s.adb.Devices(ctx) // Without adb there is none.
	return slices.ContainsFunc(devices, func(device adb.Device) bool { return device.State == adb.Ready })
}

// Android is a phone's own commands, for reading that needs no turn.
func (s *Service) Android(serial string) *android.Phone { return s.phone(serial) }

// describe turns adb's list, or its failure, into what people see.
func (s *Service) describe(ctx context.Context, devices []adb.Device, err error) DeviceList {
	list := DeviceList{Devices: make([]Device, len(devices)), AdbFound: !errors.Is(err, adb.ErrNotInstalled)}
	if len(devices) == 0 {
		list.Problem = cmp.Or(err, noPhone()).Error()
	}
	ctx, cancel := context.WithTimeout(ctx, identifyLimit)
	defer cancel()
	var group sync.WaitGroup
	for i, found := range devices {
		device := &list.Devices[i]
		*device = Device{Serial: found.Serial, Name: found.Serial, State: found.State}
		if err := notReady(found); err != nil {
			device.Problem = err.Error()
			continue
		}
		group.Go(func() {
			identity, _ := s.phone(found.Serial).Identify(ctx) // The serial will do as a name.
			device.Name, device.Emulator = cmp.Or(identity.Model, found.Serial), identity.Emulator
			device.ASCIIOnly = !s.phone(found.Serial).TypesAnything(ctx)
		})
	}
	group.Wait()
	return s.withSettings(list)
}

// withSettings returns a copy of list that marks the default phone and those whose PIN is kept.
func (s *Service) withSettings(list DeviceList) DeviceList {
	serial := s.defaultPhone.Get()
	list.Devices, list.AbsentWithPIN = append([]Device{}, list.Devices...), slices.Clone(s.withPIN.Get())
	if list.AbsentDefault = serial; slices.ContainsFunc(list.Devices, func(device Device) bool { return device.Serial == serial }) {
		list.AbsentDefault = ""
	}
	for i := range list.Devices {
		device := &list.Devices[i]
		device.Default, device.HasPIN = device.Serial == serial, s.HasPIN(device.Serial)
		device.ASCIIOnly = device.ASCIIOnly && !android.HasScrcpy(s.adb.Getenv)
		list.AbsentWithPIN = slices.DeleteFunc(list.AbsentWithPIN, func(kept string) bool { return kept == device.Serial })
	}
	return list
}

// Choose picks the named phone, else the default one, else the only one, and checks that it is ready.
// A missing phone is never replaced by another: the task was meant for that one.
func (s *Service) Choose(ctx context.Context, named string) (string, error) {
	devices, err := s.adb.Devices(ctx)
	if err != nil {
		return "", err
	}
	wanted := cmp.Or(named, s.defaultPhone.Get())
	var serials []string
	for _, device := range devices {
		if device.Serial == wanted || (wanted == "" && len(devices) == 1) {
			return device.Serial, notReady(device)
		}
		serials = append(serials, device.Serial)
	}
	connected := strings.Join(serials, ", ")
	switch {
	case len(devices) == 0:
		return "", noPhone()
	case wanted == "":
		return "", fault.New(fault.Device, "Several phones are connected: %s.", connected).
			Fix("Choose one for this task, or make one the default in Menu → Devices.")
	case named == "":
		return "", fault.New(fault.Device, "The default phone, %s, is not connected.", wanted).
			Fix("Plug it in, unset it in Menu → Devices, or choose one that is: %s.", connected)
	}
	return "", fault.New(fault.Device, "The phone %s is not connected.", wanted).Fix("Plug it in, or choose one that is: %s.", connected)
}

func noPhone() error {
	return fault.New(fault.Device, "No phone is connected.").
		Fix("Turn on USB debugging in the phone's Developer options and plug it in with a data cable, or start an emulator.")
}

// notReady gives each of adb's states its own remedy, and nil for a phone that is ready.
func notReady(device adb.Device) error {
	switch device.State {
	case adb.Ready:
		return nil
	case adb.Unauthorized, "authorizing":
		return fault.New(fault.Device, "The phone %s has not allowed this computer yet.", device.Serial).
			Fix(`Unlock it, tick "Always allow from this computer" and tap Allow. If it does not ask, plug it in again.`)
	case adb.Offline, "connecting":
		return fault.New(fault.Device, "The phone %s is offline.", device.Serial).
			Fix("Wait if it is starting. Otherwise plug it in again, or turn its USB or wireless debugging off and on.")
	case adb.NoPermissions:
		return fault.New(fault.Device, "Your account on this computer may not use the phone %s.", device.Serial).
			Fix("Install Android's udev rules (android-sdk-platform-tools-common on Debian and Ubuntu), join the plugdev group, log in again and replug the phone.")
	}
	return fault.New(fault.Device, "The phone %s is in %s mode.", device.Serial, device.State).Fix("Restart it into Android.")
}

// newClient looks for adb as if the downloaded tools were last on PATH, and takes the downloaded scrcpy unless another is named.
func newClient(options Options) *adb.Client {
	return adb.New(func(name string) string {
		if name == "PATH" {
			return options.Getenv(name) + string(filepath.ListSeparator) + filepath.Join(options.DataDir, sdk.ToolsFolder)
		}
		if name == "SCRCPY_SERVER_PATH" {
			return cmp.Or(options.Getenv(name), filepath.Join(options.DataDir, sdk.ScrcpyFile))
		}
		return options.Getenv(name)
	})
}

// Differences lists the variables by which another process would reach another adb server.
func (s *Service) Differences(getenv func(string) string) []string { return s.adb.Differences(getenv) }

// explainLoss gives a remedy for a phone that dropped off just after Choose found it ready. Other errors pass.
func explainLoss(err error) error {
	if adb.Lost(err) {
		return android.Unsteady(err)
	}
	return err
}

// ADB is the client of adb's server.
func (s *Service) ADB() *adb.Client { return s.adb }
