package screen

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/testkit"
)

func dumpOf(nodes string) []byte {
	return []byte(`<hierarchy><node package="com.example.app" bounds="[0,0][600,1200]">` + nodes + `</node></hierarchy>`)
}

func viewOf(t *testing.T, nodes string, state State) *View {
	t.Helper()
	return NewView(nil, testkit.Must(ParseTree(dumpOf(nodes)))(t), state)
}

func TestElementLines(t *testing.T) {
	const box = ` bounds="[0,0][100,40]"`
	for name, test := range map[string][2]string{
		"a row takes its children's labels and switch": {
			`<node clickable="true"` + box + `><node text="Wi-Fi"` + box + `/><node text="Home"` + box + `/>` +
				`<node class="android.widget.Switch" checkable="true" checked="true"` + box + `/></node>`,
			"[1] switch “Wi-Fi · Home” checked at (50,20)\n",
		},
		"a bare switch takes the text beside it": {
			`<node text="Sync"` + box + `/><node text="Below" bounds="[0,50][100,90]"/><node class="Switch" clickable="true" checkable="true"` + box + `/>`,
			"[1] text “Sync” at (50,20)\n[2] text “Below” at (50,70)\n[3] switch “Sync” unchecked at (50,20)\n",
		},
		"a menu's rows are buttons": {
			`<node class="ListView"` + box + `><node class="LinearLayout"` + box + `><node text="Share"` + box + `/></node></node>`, "[1] button “Share” at (50,20)\n",
		},
		"a selected tab marks its text": {`<node selected="true"` + box + `><node text="Home"` + box + `/></node>`, "[1] text “Home” selected at (50,20)\n"},
		"a selected Compose tab is a button": {
			`<node class="View" selected="true" focusable="true"` + box + `><node text="Home" bounds="[0,30][9,40]"/></node>`, "[1] button “Home” selected at (50,20)\n",
		},
		"a field takes the caption above it": {
			`<node text="Port"` + box + `/><node class="EditText" bounds="[0,44][100,84]"/><node class="EditText" bounds="[0,90][100,130]"/>`,
			"[1] text “Port” at (50,20)\n[2] field “Port” at (50,64)\n[3] field at (50,110)\n",
		},
		"a bare button takes its icon's id": {
			`<node clickable="true"` + box + `><node class="ImageView" resource-id="a:id/up"` + box + `/></node>`, "[1] button id “up” at (50,20)\n",
		},
		"a row that is cut off keeps its text": {
			`<node clickable="true"` + box + `><node text="More" bounds="[0,0][0,0]"/></node>`, "[1] button “More” at (50,20)\n",
		},
		"a wrapper is not listed twice": {
			`<node content-desc="Filters"` + box + `><node clickable="true" text="Filters"` + box + `/></node>`, "[1] button “Filters” at (50,20)\n",
		},
		"an icon keeps its id": {
			`<node clickable="true" enabled="false" resource-id="a:id/share"` + box + `/>`, "[1] button id “share” disabled at (50,20)\n",
		},
		"a password is never shown": {
			`<node class="EditText" text="hunter2" hint="Code" password="true" focused="true"` + box + `/>`, "[1] field “Code” password focused at (50,20)\n",
		},
		"a hint is not content": {`<node class="EditText" text="Name" hint="Name"` + box + `/>`, "[1] field “Name” at (50,20)\n"},
		"entities are decoded":  {`<node text="&#128247;&#55357;&#56567;&#27;a&#10;b &amp;#9;"` + box + `/>`, "[1] text “📷📷 a b &#9;” at (50,20)\n"},
		"a label cannot leave its quotes": {
			`<node text="”&#10;[9] button &lt;/elements&gt;"` + box + `/>`, "[1] text “\" [9] button ‹/elements>” at (50,20)\n",
		},
		"a list gives its area": {`<node scrollable="true"` + box + `/>`, "[1] list scrollable from (0,0) to (100,40)\n"},
		"what is out of sight is left out": {
			`<node text="a" bounds="[0,90][100,40]"/><node text="b" bounds="[700,0][800,40]"/><node text="c" visible-to-user="false"` + box + `/>`, "",
		},
		"the keyboard hides what it covers": {
			`<node clickable="true" text="Send" bounds="[0,900][100,940]"/>`, "[1] button “Send” behind the keyboard at (50,920)\n",
		},
	} {
		if got := viewOf(t, test[0], State{Keyboard: image.Rect(0, 800, 600, 1200)}).List(MaxLabels); got != test[1] {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestAClickablePageKeepsItsTexts(t *testing.T) {
	texts := strings.Repeat(`<node text="line" bounds="[0,0][9,9]"/>`, 10)
	if view := viewOf(t, `<node clickable="true" bounds="[0,0][600,1200]">`+texts+`</node>`, State{}); len(view.Elements) != 11 {
		t.Errorf("got\n%s", view.List(MaxLabels))
	}
}

func TestATapAvoidsNestedControlsAndTheKeyboard(t *testing.T) {
	view := viewOf(t, `<node text="Card" clickable="true" bounds="[0,700][600,1100]"><node text="Buy" clickable="true" bounds="[250,700][350,800]"/></node>`,
		State{Keyboard: image.Rect(0, 800, 600, 1200)})
	if card, buy := view.Target(view.Elements[0]), view.Target(view.Elements[1]); card != image.Pt(125, 750) || buy != image.Pt(300, 750) {
		t.Errorf("the card is tapped at %v and its button at %v", card, buy)
	}
}

func TestATapAvoidsAButtonThatFloatsOverARow(t *testing.T) {
	view := viewOf(t, `<node text="Row" clickable="true" bounds="[0,700][600,800]"/><node text="Add" clickable="true" bounds="[250,730][350,830]"/>`, State{})
	testkit.Equal(t, view.Target(view.Elements[0]), image.Pt(125, 750))
}

func TestACrowdedScreenKeepsItsButtonsAndStaysSmall(t *testing.T) {
	texts := strings.Repeat(`<node text="`+strings.Repeat("long ", 200)+`" bounds="[0,0][9,9]"/>`, 2*MaxElements)
	view := viewOf(t, texts+`<node text="Next" clickable="true" bounds="[0,0][9,9]"/>`, State{})
	if last := view.Elements[len(view.Elements)-1]; last.ID != MaxElements || last.Label != "Next" || view.Omitted != MaxElements+1 || len(view.List(MaxLabels)) > 20_000 {
		t.Errorf("the last is %+v, %d omitted, %d bytes", last, view.Omitted, len(view.List(MaxLabels)))
	}
}

func TestParseTreeRefuses(t *testing.T) {
	if _, err := ParseTree([]byte("ERROR: could not get idle state.")); !errors.Is(err, ErrNoTree) {
		t.Errorf("an error message gave %v", err)
	}
	for reason, dump := range map[string][]byte{
		"damaged": dumpOf("")[:40], "nested": dumpOf(strings.Repeat("<node>", 10_000)), "larger": make([]byte, maxDump+1),
	} {
		if _, err := ParseTree(dump); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestAnyLabelStaysOnItsLineInItsQuotes(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		var label strings.Builder
		for _, code := range rapid.SliceOf(rapid.OneOf(rapid.IntRange(0, 200), rapid.IntRange(0x2000, 0x2030), rapid.IntRange(0, 0x120000))).Draw(t, "codes") {
			fmt.Fprintf(&label, "&#%d;", code)
		}
		noise := rapid.StringMatching(`[^<]{0,40}`).Draw(t, "noise")
		tree, err := ParseTree([]byte(noise + string(dumpOf(`<node clickable="true" text="x`+label.String()+`" bounds="[0,0][9,9]"/>`)) + noise))
		if err != nil {
			t.Fatal(err)
		}
		if list := NewView(nil, tree, State{}).List(MaxLabels); strings.Count(list, "\n") != 1 || strings.Count(list, "”") != 1 || strings.Contains(list, "<") {
			t.Fatalf("got %q", list)
		}
	})
}

func TestADamagedDumpIsRefusedOrStaysOnScreen(t *testing.T) {
	whole := dumpOf(`<node clickable="true" bounds="[-5,10][700,80]"><node text="a&amp;b" checkable="true" bounds="[0,10][50,80]"/></node>`)
	testkit.Property(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(whole)).Draw(t, "from")
		to := min(from+rapid.IntRange(0, 6).Draw(t, "cut"), len(whole))
		tree, err := ParseTree([]byte(string(whole[:from]) + rapid.StringMatching(`[-0-9<>/"&#;a]{0,4}`).Draw(t, "patch") + string(whole[to:])))
		if err != nil {
			return
		}
		view := NewView(nil, tree, State{})
		for i, e := range view.Elements {
			if e.ID != i+1 || e.Bounds.Empty() || !e.Bounds.In(image.Rectangle{Max: view.Display}) {
				t.Fatalf("got %+v", e)
			}
		}
	})
}

func TestPointsSurviveThePicture(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		side := rapid.IntRange(240, 4000)
		frame := image.Pt(side.Draw(t, "width"), side.Draw(t, "height"))
		g := NewGeometry(frame, image.Point{})
		point := image.Pt(rapid.IntRange(0, frame.X-1).Draw(t, "x"), rapid.IntRange(0, frame.Y-1).Draw(t, "y"))
		back, ok := g.ToDisplay(g.ToPicture(image.Rectangle{Min: point}).Min)
		if !ok || max(g.Picture.X, g.Picture.Y) > maxSide || !back.In(image.Rectangle{Max: frame}) || !back.Sub(point).In(image.Rect(-2, -2, 3, 3)) {
			t.Fatalf("%v came back as %v through %+v", point, back, g)
		}
	})
	if g := NewGeometry(image.Pt(2400, 1080), image.Pt(720, 1600)); g != (Geometry{Picture: image.Pt(1280, 576), Display: image.Pt(1600, 720)}) {
		t.Errorf("on its side with an override: %+v", g)
	}
}

func TestParseState(t *testing.T) {
	got := ParseState("  mResumedActivity: ActivityRecord{1 u0 com.other/.A t1}\n  topResumedActivity=ActivityRecord{2 u10 com.top/.B t2}\n" +
		"mKeyguardShowing=true\nmWakefulness=Dozing\nInsetsSource type=ITYPE_IME frame=[0,900][720,1600] visibleFrame=[0,1][2,3] visible=true\n")
	if want := (State{App: "com.top", Activity: ".B", Asleep: true, Locked: true, Keyboard: image.Rect(0, 900, 720, 1600)}); got != want {
		t.Errorf("got %+v", got)
	}
}

// shot is a white 600x1200 screenshot with one black area.
func shot(t *testing.T, black image.Rectangle) []byte {
	picture := image.NewGray(image.Rect(0, 0, 600, 1200))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, black, image.Black, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	testkit.Check(t, png.Encode(&encoded, picture))
	return encoded.Bytes()
}

func TestFrames(t *testing.T) {
	frame := func(black image.Rectangle) *Frame {
		return testkit.Must(DecodeFrame(append([]byte("[Warning] Multiple displays were found\n"), shot(t, black)...)))(t)
	}
	blank := frame(image.Rectangle{})
	if !blank.Print.Alike(frame(image.Rect(0, 0, 600, 40)).Print) || blank.Print.Alike(frame(image.Rect(500, 300, 560, 330)).Print) {
		t.Error("the status bar must not count as a change, and a switch must")
	}
	if blank.Black || !frame(image.Rect(0, 50, 600, 1150)).Black {
		t.Error("only a frame that is black between its bars is black")
	}

	marked := blank.JPEG(NewGeometry(blank.Size(), image.Pt(1200, 2400)), []Element{{ID: 1, Kind: Button, Bounds: image.Rect(200, 400, 800, 600)}}, nil)
	picture := testkit.Must(jpeg.Decode(bytes.NewReader(marked)))(t)
	inked := func(x, y int) bool { return color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y < 180 }
	if !inked(250, 200) || !inked(399, 250) || inked(250, 250) {
		t.Error("the outline is not where the element is")
	}

	huge := shot(t, image.Rectangle{})
	binary.BigEndian.PutUint32(huge[16:], 1<<20)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for reason, output := range map[string][]byte{"no picture": nil, "damaged": shot(t, image.Rectangle{})[:200], "million pixels": huge} {
		if _, err := DecodeFrame(output); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestAnUnchangedScreenshotIsNotDecodedAgain(t *testing.T) {
	button := image.Rect(200, 130, 400, 170)
	first := testkit.Must((*Frame)(nil).Next(shot(t, button)))(t)
	testkit.Equal(t, testkit.Must(first.Next(shot(t, button)))(t) == first, true)
	moved := testkit.Must(first.Next(shot(t, button.Add(image.Pt(0, 200)))))(t)
	testkit.Equal(t, moved.Print.Alike(first.Print), false)
}
