package android

import (
	"bytes"
	"testing"
	"time"

	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestNoPictureShowsTheClipboardsPreview(t *testing.T) {
	server := testphone.StartServer(t)
	pastes := func(r rig) { testkit.Must(r.arrives("é"))(r.t) }
	for name, c := range map[string]struct {
		act func(rig)
		// slow is a preview that outlasts the wait.
		slow bool
	}{
		"the restored clipboard": {act: pastes},
		"a long timeout":         {act: pastes, slow: true},
		"a copy":                 {act: func(r rig) { testkit.Check(r.t, r.Type(r.t.Context(), "a", false)); _ = r.Press(r.t.Context(), "COPY") }},
	} {
		t.Run(name, func(t *testing.T) {
			r := writing(t, server)
			clock := testkit.NewClock()
			r.clock = clock
			if r.sim.SetClock(clock.Now); c.slow {
				r.sim.SetClock(r.time.Now)
			}
			r.installScrcpy("3.3.1")
			c.act(r)
			raw := testkit.Must(r.Screenshot(t.Context()))(t)

			// Another Phone, as after a crash or for an MCP client.
			seen := testkit.Must(New(r.adb, r.serial, clock).Observe(t.Context()))(t)
			testkit.Equal(t, r.ran("am broadcast") > 0, c.slow)
			r.sim.SetClock(func() time.Time { return clock.Now().Add(time.Hour) })
			testkit.Equal(t, bytes.Equal(raw, testkit.Must(r.Screenshot(t.Context()))(t)), false)
			testkit.Equal(t, bytes.Equal(seen.Marked(), r.observe().Marked()), true)
		})
	}
}

func TestAPreviewThatStaysCostsThePicture(t *testing.T) {
	r := writing(t, testphone.StartServer(t))
	r.sim.Fail(testphone.PreviewStays)
	view := r.observe()
	testkit.Equal(t, view.Frame == nil, true)
	testkit.Contains(t, view.NoFrame+view.List(screen.MaxLabels), "clipboard", "Body")
}

func TestNoPictureShowsTheKeyboardsSuggestion(t *testing.T) {
	r := writing(t, testphone.StartServer(t))
	pictures := func(clipboard string) (raw, marked []byte) {
		r.sim.SetClipboard(clipboard)
		view := r.observe()
		return view.Frame.JPEG(view.Geometry, nil, nil), view.Marked()
	}
	r.sim.Fail(testphone.NoInsets)
	raw, marked := pictures("theirs")
	otherRaw, otherMarked := pictures("hunter2")
	testkit.Equal(t, bytes.Equal(raw, otherRaw), false)
	testkit.Equal(t, bytes.Equal(marked, otherMarked), true)
}
