package engine_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/testphone"
)

// mostUsual is for a screen of the test phone, and mostText for the most crowded real one.
const mostUsual, mostText, mostPicture = 20_000, 30_000, 200_000

// sizeOf is a step request on the wire: the bytes of its picture, and of all the rest.
func sizeOf(request modelserver.Request) (text, picture int) {
	encoded := request.Field(`messages.0.content.#(type=="image").source.data`)
	return len(request.Raw) - len(encoded), base64.StdEncoding.DecodedLen(len(encoded))
}

func pokes(count int) (steps []line) {
	for i := range count {
		steps = append(steps, does("tap", args{"x": 100 + i, "y": 200}))
	}
	return steps
}

// largestOnCaptures shows each real screen to a task whose history is full, on a phone with many apps, and returns the largest text and picture.
func (a *phoneApp) largestOnCaptures() (text, picture int) {
	dumps, _ := filepath.Glob(filepath.Join(os.Getenv("SIDEPOCKET_SCREENS"), "*.xml"))
	if len(dumps) == 0 {
		a.t.Skip("SIDEPOCKET_SCREENS names no folder of real captures")
	}
	a.phone.Crowd(150)
	steps := pokes(8)
	for _, dump := range dumps {
		steps = append(steps, func(string) modelserver.Reply {
			png, _ := os.ReadFile(strings.TrimSuffix(dump, ".xml") + ".png")
			a.phone.Show(testkit.Must(os.ReadFile(dump))(a.t), png)
			return call("read", args{"path": "missing-" + filepath.Base(dump)})
		})
	}
	_, requests := a.task("Find the cheapest flight to Lisbon next Friday, and tell me its price", append(steps, finishes("Done."))...)
	testkit.Equal(a.t, requests, len(steps)+1)
	for _, request := range a.requests(stepper) {
		words, image := sizeOf(request)
		text, picture = max(text, words), max(picture, image)
		testkit.Equal(a.t, request.Last().Images <= 1 && len(request.Messages) == 1, true)
	}
	return text, picture
}

// aHundredSteps returns the text of steps 10 and 100, once it has checked that what can be cached never changes.
func (a *phoneApp) aHundredSteps() (tenth, hundredth, fixed int) {
	a.task("Keep tapping", append(pokes(99), finishes("Done."))...)
	requests := a.requests(stepper)
	cached := func(request modelserver.Request) string { return request.Field("system") + request.Field("tools") }
	testkit.Equal(a.t, []any{len(requests), slices.ContainsFunc(requests, func(r modelserver.Request) bool { return cached(r) != cached(requests[0]) })}, []any{100, false})
	tenth, _ = sizeOf(requests[9])
	hundredth, _ = sizeOf(requests[99])
	return tenth, hundredth, len(cached(requests[0]))
}

func TestTheSizeOfAStep(t *testing.T) {
	withPhone(t, map[string]func(*testing.T, *phoneApp){
		"on real screens": func(t *testing.T, a *phoneApp) {
			if text, picture := a.largestOnCaptures(); text > mostText || picture > mostPicture || picture == 0 {
				t.Errorf("%d bytes of text, and %d of picture", text, picture)
			}
		},
		"step 100": func(t *testing.T, a *phoneApp) {
			if tenth, hundredth, _ := a.aHundredSteps(); hundredth > tenth || tenth > mostUsual {
				t.Errorf("step 10 has %d bytes, and step 100 has %d", tenth, hundredth)
			}
		},
	})
}

func BenchmarkStepRequest(b *testing.B) {
	for adb := testphone.StartServer(b); b.Loop(); {
		tenth, hundredth, fixed := newPhoneApp(b, adb).aHundredSteps()
		b.ReportMetric(float64(tenth), "step-10-bytes")
		b.ReportMetric(float64(hundredth), "step-100-bytes")
		b.ReportMetric(float64(fixed), "cached-bytes")
	}
}

func BenchmarkStepRequestOnRealScreens(b *testing.B) {
	for adb := testphone.StartServer(b); b.Loop(); {
		text, picture := newPhoneApp(b, adb).largestOnCaptures()
		b.ReportMetric(float64(text), "most-text-bytes")
		b.ReportMetric(float64(picture), "most-picture-bytes")
	}
}
