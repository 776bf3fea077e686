package screen

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/testkit"
)

func TestMaskHidesTextFromListAndPicture(t *testing.T) {
	tree := testkit.Must(ParseTree(dumpOf(`<node class="EditText" package="a.b" hint="Code" text="4829" bounds="[0,100][600,200]"/>` +
		`<node text="Sent 4829" bounds="[0,300][600,400]"/><node class="EditText" bounds="[0,400][600,500]"/>`)))(t)
	view := NewView(testkit.Must(DecodeFrame(shot(t, image.Rect(200, 130, 400, 170))))(t), tree, State{})
	view.Mask(func(e Element) bool { return e.Package == "a.b" || e.Kind == Text })
	testkit.Equal(t, view.List(MaxLabels), "[1] field “Code” holds a hidden value at (300,150)\n[2] text hidden at (300,350)\n[3] field at (300,450)\n")
	picture := testkit.Must(jpeg.Decode(bytes.NewReader(view.Marked())))(t)
	if ink, paper := picture.At(300, 150), picture.At(500, 150); ink != paper || paper == picture.At(500, 700) {
		t.Errorf("the field still shows %v on %v", ink, paper)
	}
}

func TestGrid(t *testing.T) {
	view := viewOf(t, `<node text="a" bounds="[0,0][300,300]"/>`, State{})
	testkit.Equal(t, view.Space(), image.Pt(600, 1200))
	view.UseGrid()
	testkit.Equal(t, view.Space(), image.Pt(1000, 1000))
	testkit.Equal(t, view.List(MaxLabels), "[1] text “a” at (250,125)\n")
	at, _ := view.ToDisplay(image.Pt(250, 125))
	testkit.Equal(t, at, image.Pt(150, 150))
	_, ok := view.ToDisplay(image.Pt(0, 1001))
	testkit.Equal(t, ok, false)
}

// scrolled is a list of rows that are 90 long, in a window of 700, with a button floating over it.
// Like Android's, a row loses its second line to the list's edge.
func scrolled(names []string, offset int, sideways bool) *View {
	box := func(from, to int) string {
		from, to = max(from, 100), min(to, 800)
		if sideways {
			return fmt.Sprintf(` bounds="[%d,0][%d,200]"`, from, to)
		}
		return fmt.Sprintf(` bounds="[0,%d][600,%d]"`, from, to)
	}
	var rows strings.Builder
	for i, name := range names {
		top := 100 + 90*i - offset
		rows.WriteString(`<node clickable="true"` + box(top, top+90) + `><node text="` + name + `"` + box(top, top+45) + `/><node text="more"` + box(top+45, top+90) + `/></node>`)
	}
	tree, _ := ParseTree([]byte(`<hierarchy><node bounds="[0,0][900,900]"><node scrollable="true"` + box(100, 800) + `>` + rows.String() +
		`</node><node text="Add" clickable="true"` + box(700, 760) + `/></node></hierarchy>`))
	return NewView(nil, tree, State{})
}

// readRuns reads a list with runs of identical rows, which goes coast pixels further than the finger.
func readRuns(runs []int, sideways bool, coast func() int) (scroll *Scroll, want []string) {
	var names []string
	for i, run := range runs {
		names = append(names, slices.Repeat([]string{fmt.Sprint("row", i%7)}, run)...)
	}
	for _, name := range names {
		want = append(want, name+" · more")
	}
	view := scrolled(names, 0, sideways)
	scroll = NewScroll(view, view.Elements[0])
	for moved, offset := true, 0; moved; {
		from, to := scroll.Swipe(view)
		offset = min(offset+from.X-to.X+from.Y-to.Y+coast(), 90*len(names)-700)
		view = scrolled(names, offset, sideways)
		moved, _ = scroll.Add(view)
	}
	return scroll, want
}

func TestScrollingKeepsEveryRowOnceOrSaysSo(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		longest := rapid.SampledFrom([]int{1, 2, 4, 9}).Draw(t, "longest")
		runs := rapid.SliceOfN(rapid.IntRange(1, longest), 8, 9).Draw(t, "runs")
		scroll, want := readRuns(runs, rapid.Bool().Draw(t, "sideways"), func() int { return rapid.IntRange(-30, 30).Draw(t, "coast") })
		if right, sure := slices.Equal(scroll.Lines(), want), len(scroll.Unsure()) == 0; (sure && !right) || (longest <= 2 && !right) || (longest == 1 && !sure) {
			t.Fatalf("got %q, unsure of %q, want %q", scroll.Lines(), scroll.Unsure(), want)
		}
	})
}

func TestLongRunsOfIdenticalRows(t *testing.T) {
	for name, test := range map[string]struct {
		runs        []int
		coast       int
		right, sure bool
	}{
		"the row before them is kept in sight":   {[]int{1, 1, 1, 1, 5, 1, 1, 1, 1, 1, 1}, 20, true, true},
		"an earlier swipe tells the distance":    {[]int{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 20, 1, 1, 1, 1, 1, 1, 1}, 40, true, false},
		"the list stops short among them":        {[]int{9}, 0, false, false},
		"a swipe leaves the screen as it looked": {[]int{30}, 30, false, false},
	} {
		scroll, want := readRuns(test.runs, false, func() int { return test.coast })
		if (test.right && !slices.Equal(scroll.Lines(), want)) || test.sure != (len(scroll.Unsure()) == 0) {
			t.Errorf("%s: got %d of %d rows, unsure of %q", name, len(scroll.Lines()), len(want), scroll.Unsure())
		}
	}
}

func TestWhereAKeyboardSuggests(t *testing.T) {
	const window, shown = "  Window #0 Window{1 u0 InputMethod}:\r\n", "    mHasSurface=true mShownPosition=[0,0] isReadyForDisplay()=true\r\n"
	const region = "    touchable region=SkRegion((100,300,500,500)(100,500,400,600))\r\n"
	for dumpsys, want := range map[string]string{
		"type=ime frame=[0,900][600,1200] visible=true":      "[(0,900)-(600,1000)]",
		window + region + shown:                              "[(100,300)-(500,400)]",
		window + shown:                                       "[(0,240)-(600,900)]",
		window + "    touchable region=SkRegion()\n" + shown: "[]",
		window + region + "mHasSurface=true isReadyForDisplay()=false\n  Window #1 Window{2 u0 a.b/.InputMethodSettings}:\n" + shown: "[]",
	} {
		testkit.Equal(t, fmt.Sprint(viewOf(t, "", ParseState(dumpsys)).Suggestions()), want)
	}
}

func TestTheAppInFront(t *testing.T) {
	const windows = `<hierarchy><node package="com.android.systemui" text="9:00" bounds="[0,0][600,50]"/>` +
		`<node package="com.tree" text="Hi" bounds="[0,50][600,1200]"/></hierarchy>UI hierchary dumped to: /dev/tty`
	for _, test := range []struct {
		dump, dumpsys, app string
		elements           int
	}{
		{windows, "  mResumedActivity: ActivityRecord{1 u0 com.old/.A t1}", "com.old", 2},
		{windows, "", "com.tree", 2},
		{`<hierarchy rotation="0" />`, "", UnknownApp, 0},
	} {
		view := NewView(nil, testkit.Must(ParseTree([]byte(test.dump)))(t), ParseState(test.dumpsys))
		testkit.Equal(t, view.App, test.app)
		testkit.Equal(t, len(view.Elements), test.elements)
	}
}
