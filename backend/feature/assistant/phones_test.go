package assistant

import (
	"testing"

	"sidepocket/backend/core/kinds"
	"sidepocket/backend/feature/phone"
	"sidepocket/backend/testkit"
)

func devices(serialsAndNames ...string) (list phone.DeviceList) {
	for i := 0; i < len(serialsAndNames); i += 2 {
		var device phone.Device
		device.Serial, device.Name = serialsAndNames[i], serialsAndNames[i+1]
		list.Devices = append(list.Devices, device)
	}
	return list
}

func TestWhichPhoneATaskGets(t *testing.T) {
	several := devices("A100", "Pixel 8", "B200", "Pixel 8 Pro", "C300", "Galaxy", "D400", "Galaxy")
	for _, c := range []struct {
		list                  phone.DeviceList
		preferred, text, want string
		choices               int
	}{
		{several, "A100", "Call home on the pixel 8 pro", "B200", 0},
		{several, "B200", "Call home on the Pixel 8", "A100", 0},
		{several, "", "Use d400, not the Pixel 8", "D400", 0},
		{several, "A100", "Call home", "A100", 0},
		{several, "", "Call home on the Galaxy", "", 4},
		{devices("A100", "Pixel 8"), "", "Call home", "A100", 0},
		{devices(), "", "Call home", kinds.NoPhone, 0},
		{devices("A100", "Pixel 8"), "B200", "Add two and two", kinds.NoPhone, 0},
	} {
		serial, choices := pickPhone(c.list, c.preferred, c.text)
		testkit.Equal(t, []any{c.text, serial, len(choices)}, []any{c.text, c.want, c.choices})
	}
}
