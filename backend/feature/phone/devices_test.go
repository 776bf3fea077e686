package phone

import (
	"bytes"
	"image/jpeg"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func (r *rig) checkFor(named string) (string, error) {
	session, err := r.Module().Kinds[0].Check(r.t.Context(), agent.Session{Phone: named})
	return session.Phone, err
}

func (r *rig) wantRefusal(named, words string) {
	r.t.Helper()
	if _, err := r.checkFor(named); fault.KindOf(err) != fault.Device || !strings.Contains(err.Error(), words) {
		r.t.Errorf("want %q, got %v", words, err)
	}
}

func (r *rig) wantChoice(named, serial string) {
	r.t.Helper()
	if got, err := r.checkFor(named); got != serial || err != nil {
		r.t.Errorf("want %s, got %s (%v)", serial, got, err)
	}
}

// lists returns a wait for a published list that fits.
func (r *rig) lists() (await func(what string, fits func(DeviceList) bool)) {
	var last atomic.Pointer[DeviceList]
	r.t.Cleanup(r.base.Events.Subscribe(func(e event.Event) {
		if list, ok := e.(DeviceList); ok {
			last.Store(&list)
		}
	}))
	return func(what string, fits func(DeviceList) bool) {
		r.t.Helper()
		testkit.Eventually(r.t, what, func() bool { return last.Load() != nil && fits(*last.Load()) })
	}
}

func TestChoosingAPhone(t *testing.T) {
	server := testphone.StartServer(t)
	r := newRig(t, server.Getenv)
	r.wantRefusal("", "Turn on USB debugging")
	first := server.Plug(t)
	r.wantChoice("", first.Serial)
	second := server.Plug(t)
	r.wantRefusal("", "Choose one")
	testkit.Check(t, r.SetDefault(second.Serial))
	r.wantChoice("", second.Serial)
	r.wantChoice(first.Serial, first.Serial)
	r.wantRefusal("another phone", "another phone is not connected")
	second.Unplug(t)
	r.wantRefusal("", "The default phone")
	r.wantRefusal(server.PlugUnauthorized(t).Serial, "tap Allow")
	first.GoOffline(t)
	r.wantRefusal(first.Serial, "is offline")
	if err := notReady(adb.Device{Serial: "a b", State: adb.NoPermissions}); !strings.Contains(err.Error(), "udev") {
		t.Errorf("got %v", err)
	}
}

func TestWatching(t *testing.T) {
	server := testphone.StartServer(t)
	r := newRig(t, server.Getenv)
	await := r.lists()
	r.Watch()
	r.Watch()
	empty := func(list DeviceList) bool {
		return list.Devices != nil && len(list.Devices) == 0 && list.AdbFound && strings.Contains(list.Problem, "No phone")
	}
	await("an empty list", empty)

	phone := server.NewPhone(t)
	phone.Fail(testphone.Emulator)
	testkit.Check(t, r.Connect(t.Context(), " "+phone.Serial+" ", ""))
	want := Device{Serial: phone.Serial, Name: testphone.Model, State: "device", Emulator: true, ASCIIOnly: true}
	shown := func(list DeviceList) bool { return slices.Equal(list.Devices, []Device{want}) && list.Problem == "" }
	await("the phone", shown)
	testkit.Check(t, r.SetDefault(phone.Serial))
	want.Default = true
	await("the default", shown)
	if list := r.Devices(t.Context()); !shown(list) {
		t.Errorf("got %+v", list)
	}
	picture := testkit.Must(r.Screenshot(t.Context(), phone.Serial))(t)
	if config := testkit.Must(jpeg.DecodeConfig(bytes.NewReader(picture)))(t); config.Height != 1280 {
		t.Errorf("the screenshot is %+v", config)
	}

	server.Stop()
	await("the list of a new server", empty)
	phone.Replug(t)
	await("the phone again", shown)
}

func TestWithoutAdb(t *testing.T) {
	server := testphone.StartServer(t)
	server.Stop()
	var installed atomic.Bool
	r := newRig(t, func(name string) string {
		if name == "PATH" && !installed.Load() {
			return ""
		}
		return server.Getenv(name)
	})
	await := r.lists()
	missing := func(list DeviceList) bool {
		return list.Devices != nil && !list.AdbFound && strings.Contains(list.Problem, "Install it")
	}
	r.wantRefusal("", "Install it")
	r.Watch()
	await("word of the missing adb", missing)
	if list := r.Devices(t.Context()); !missing(list) {
		t.Errorf("got %+v", list)
	}
	installed.Store(true)
	r.Devices(t.Context())
	await("the watch to go on", func(list DeviceList) bool { return list.AdbFound })
}
