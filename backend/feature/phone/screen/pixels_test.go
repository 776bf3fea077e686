package screen

import (
	"image"
	"testing"

	"sidepocket/backend/testkit"
)

func TestOnlyPixelsBetweenTheBarsMakeAScreen(t *testing.T) {
	const top = "topResumedActivity=ActivityRecord{2 u0 a.b/.List t2}\n"
	const bars = "InsetsSource id=1 type=statusBars frame=[0,0][600,50] visible=true\nInsetsSource type=ITYPE_NAVIGATION_BAR frame=[0,1160][600,1200] visible=true\n"
	frame := func(black image.Rectangle) *Frame { return testkit.Must(DecodeFrame(shot(t, black)))(t) }
	white := frame(image.Rectangle{})
	view, older := NewView(white, nil, ParseState(top+bars)), NewView(white, nil, ParseState(top))
	for name, c := range map[string]struct {
		black                  image.Rectangle
		same, sameOlder, holds bool
	}{
		"the clock":               {image.Rect(20, 10, 90, 35), true, true, true},
		"the navigation bar":      {image.Rect(20, 1160, 90, 1200), true, false, true},
		"one pixel under the bar": {image.Rect(301, 50, 302, 51), false, false, false},
		"a cursor":                {image.Rect(300, 400, 303, 440), false, false, true},
	} {
		other := frame(c.black)
		if same := view.Fingerprint(other) == view.Fingerprint(white); same != c.same || view.Holds(other) != c.holds ||
			(older.Fingerprint(other) == older.Fingerprint(white)) != c.sameOlder {
			t.Errorf("%s: same %v, holds %v", name, same, view.Holds(other))
		}
	}
	blinksOutside := func(top int) bool {
		return view.BlinksOutside(frame(image.Rect(300, 400, 303, 440)), []Element{{Kind: Field, Focused: true, Bounds: image.Rect(0, top, 600, top+60)}})
	}
	testkit.Equal(t, []bool{blinksOutside(390), blinksOutside(200)}, []bool{false, true})
	elsewhere := NewView(white, nil, ParseState("topResumedActivity=ActivityRecord{2 u0 a.b/.Edit t2}\n"+bars))
	testkit.Equal(t, elsewhere.Fingerprint(white) == view.Fingerprint(white), false)
	testkit.Equal(t, []string{view.Fingerprint(frame(image.Rect(0, 0, 600, 1200))), NewView(white, nil, State{}).Fingerprint(white)}, []string{"", ""})

	// A secure window is black under a keyboard that is not.
	tree := testkit.Must(ParseTree(dumpOf(`<node text="Total $5" bounds="[0,300][600,400]"/>`)))(t)
	testkit.Equal(t, []bool{NewView(frame(image.Rect(0, 0, 600, 800)), tree, State{}).Withheld(), NewView(white, tree, State{}).Withheld()}, []bool{true, false})
}
