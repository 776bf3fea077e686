package assistant

import (
	"context"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/feature/phone/adb"
)

// PhoneFor checks the phone that a person names. For a guest, "" is the first one that is shared with them.
func (s *Service) PhoneFor(ctx context.Context, person, serial string) (string, error) {
	if person == agent.Owner {
		return serial, nil
	}
	for _, device := range s.devicesOf(ctx, person).Devices {
		if serial == "" || serial == device.Serial {
			return device.Serial, nil
		}
	}
	return "", fault.New(fault.Refused, "No such phone is connected and shared with you.").Fix("Ask the owner to share one.")
}

// defaultPhoneReady refuses a scheduled task while its phone is away, so that the schedule tries again.
func (s *Service) defaultPhoneReady(ctx context.Context, chat agent.Session) error {
	wanted := s.Phones.Default()
	if chat.Via != message.ViaSchedule || wanted == "" || !s.People.MayUsePhone(ctx, chat.Requester, wanted) ||
		slices.ContainsFunc(s.Phones.Devices(ctx).Devices, func(device phone.Device) bool { return device.Serial == wanted && device.Problem == "" }) {
		return nil
	}
	return fault.New(fault.Device, "The default phone, %s, is not ready.", wanted).Fix("Plug it in, or see Menu → Devices.")
}

// devicesOf lists the phones that a person may use.
func (s *Service) devicesOf(ctx context.Context, person string) phone.DeviceList {
	list := s.Phones.Devices(ctx)
	list.Devices = slices.DeleteFunc(list.Devices, func(device phone.Device) bool { return !s.People.MayUsePhone(ctx, person, device.Serial) })
	return list
}

// pickPhone takes the phone that the task names, else the default one, else the only one. With several it gives the choices.
// While that phone is away the task gets none, never another: it may need none, and gets it at a retry.
func pickPhone(list phone.DeviceList, preferred, text string) (serial string, choices []phone.Device) {
	if preferred == "" && len(list.Devices) == 1 {
		preferred = list.Devices[0].Serial
	}
	switch serial = named(list.Devices, text); {
	case serial != "":
		return serial, nil
	case preferred == "" && len(list.Devices) > 1:
		return "", list.Devices
	case slices.ContainsFunc(list.Devices, func(device phone.Device) bool { return device.Serial == preferred && device.State != adb.Offline }):
		return preferred, nil
	}
	return kinds.NoPhone, nil
}

// named finds the one device that a text names, by serial or else by name. The longest match wins: "Pixel 8 Pro" is not "Pixel 8".
func named(devices []phone.Device, text string) string {
	text = strings.ToLower(text)
	for _, word := range []func(phone.Device) string{func(d phone.Device) string { return d.Serial }, func(d phone.Device) string { return d.Name }} {
		found := slices.DeleteFunc(slices.Clone(devices), func(d phone.Device) bool { return !strings.Contains(text, strings.ToLower(word(d))) })
		slices.SortFunc(found, func(a, b phone.Device) int { return len(word(b)) - len(word(a)) })
		if len(found) == 1 || (len(found) > 1 && len(word(found[0])) > len(word(found[1]))) {
			return found[0].Serial
		}
	}
	return ""
}
