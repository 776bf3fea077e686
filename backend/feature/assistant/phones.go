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

// awaitPhone refuses a scheduled task while its phone is away, so that the schedule tries again. A reminder needs none.
func (s *Service) awaitPhone(ctx context.Context, chat agent.Session, posted message.Message) error {
	text := strings.TrimSpace(posted.Text())
	away := s.phoneAway(ctx, chat.Requester, text)
	if away == nil {
		s.sorted.Delete(text)
		return nil
	}
	if metaOf(posted).Command == runCommand {
		return away
	}
	isTask, known := s.sorted.Load(text)
	if !known {
		model, err := s.Runner.Models.Resolve(ctx, chat.Model)
		if err != nil {
			return err
		}
		chat.Via = posted.Via
		r := routing{policy: &policy{Service: s, session: chat, setup: agent.Setup{Model: model.Info(), Status: func(string) {}}}, text: text}
		answer, _ := r.sort(ctx, "")
		if answer.Text("mode") == "" { // As in routing, that means a task.
			return away
		}
		isTask = !isChat(answer)
		s.sorted.Store(text, isTask)
	}
	if isTask.(bool) {
		return away
	}
	return nil
}

// phoneAway says why a task could not have its phone now.
func (s *Service) phoneAway(ctx context.Context, person, text string) error {
	list, preferred := s.devicesOf(ctx, person), s.defaultFor(ctx, person)
	serial, choices := pickPhone(list, preferred, text)
	at := slices.IndexFunc(list.Devices, func(device phone.Device) bool { return device.Serial == serial })
	switch {
	case len(choices) > 0, at >= 0 && list.Devices[at].Problem == "":
		return nil
	case !list.AdbFound && preferred == "", !s.People.MayUseAPhone(ctx, person): // They expect none.
		return nil
	case at >= 0:
		return fault.New(fault.Device, "%s", list.Devices[at].Problem)
	case preferred != "":
		return fault.New(fault.Device, "The default phone, %s, is not ready.", preferred).Fix("Plug it in, or see Menu → Devices.")
	}
	return fault.New(fault.Device, "No phone is ready.").Fix("Plug one in. A job that needs no phone can be scheduled in a folder's session.")
}

// defaultFor is the default phone if a person may use it, or "".
func (s *Service) defaultFor(ctx context.Context, person string) string {
	if serial := s.Phones.Default(); s.People.MayUsePhone(ctx, person, serial) {
		return serial
	}
	return ""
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
