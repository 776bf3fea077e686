package android

import (
	"testing"

	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestAKnownScreenMustShowTwice(t *testing.T) {
	r := plug(t, testphone.StartServer(t))
	r.sim.Open(testphone.SettingsApp)
	recognise := func() *screen.View {
		return testkit.Must(r.Recognise(t.Context(), Recall{Fits: func([]screen.Element) bool { return true }}))(t)
	}
	testkit.Equal(t, []any{recognise().Recalled, recognise().Recalled, r.dumps()}, []any{false, true, 1})

	r.sim.FailTimes(testphone.StaleFrame, 1)
	testkit.Check(t, r.Tap(t.Context(), screen.Centre(recognise().Elements[2].Bounds)))
	testkit.Contains(t, recognise().List(screen.MaxLabels), "“Wi-Fi” checked")
}
