package screen

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/testkit"
)

func TestATapLandsOnItsElementOrIsRefused(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		// These are in drawing order. The dump has them in any order, as Android's does.
		boxes := rapid.SliceOfNDistinct(rapid.Custom(func(r *rapid.T) image.Rectangle {
			x, y := rapid.IntRange(0, 5).Draw(r, "x"), rapid.IntRange(0, 5).Draw(r, "y")
			return image.Rect(x*50, y*50, (x+rapid.IntRange(1, 6).Draw(r, "wide"))*50, (y+rapid.IntRange(1, 6).Draw(r, "tall"))*50)
		}), 1, 8, rapid.ID).Draw(r, "boxes")
		var nodes []string
		for i, b := range boxes {
			nodes = append(nodes, fmt.Sprintf(`<node text="%d" clickable="true" drawing-order="%d" bounds="[%d,%d][%d,%d]"/>`, i, i+1, b.Min.X, b.Min.Y, b.Max.X, b.Max.Y))
		}
		gets := func(at image.Point) (label string) {
			for i, box := range boxes {
				if at.In(box) {
					label = fmt.Sprint(i)
				}
			}
			return label
		}
		view := viewOf(t, strings.Join(rapid.Permutation(nodes).Draw(r, "order"), ""), State{})
		for _, e := range view.Elements {
			free := false
			for cell := range 12 * 12 {
				free = free || gets(image.Pt(cell%12*50+25, cell/12*50+25)) == e.Label
			}
			if _, covered := view.Cover(e); covered == free || (free && gets(view.Target(e)) != e.Label) {
				r.Fatalf("%s: covered is %t, and a tap at %v goes to %s", e.Label, covered, view.Target(e), gets(view.Target(e)))
			}
		}
	})
}

func TestTapsWithoutADrawingOrder(t *testing.T) {
	const row = `<node text="Row" clickable="true" bounds="[0,100][600,200]"`
	for name, test := range map[string]struct {
		nodes, cover string
		at           image.Point
	}{
		"a bar that is listed before it": {nodes: `<node text="Bar" clickable="true" bounds="[0,0][600,180]"/>` + row + `/>`, at: image.Pt(300, 190)},
		"a snackbar's text":              {nodes: row + `/><node text="Archived" bounds="[0,140][600,240]"/>`, at: image.Pt(300, 120)},
		"a button that nearly fills it":  {nodes: row + `><node text="Call" clickable="true" bounds="[40,100][600,200]"/></node>`, at: image.Pt(20, 150)},
		"its own text":                   {nodes: row + `><node text="More" bounds="[0,100][400,200]"/></node>`, at: image.Pt(300, 150)},
		"a sheet over it":                {nodes: row + `/><node text="Sheet" clickable="true" bounds="[0,50][600,900]"/>`, cover: "Sheet"},
	} {
		view := viewOf(t, test.nodes, State{})
		e := view.Elements[slices.IndexFunc(view.Elements, func(e Element) bool { return strings.HasPrefix(e.Label, "Row") })]
		if cover, covered := view.Cover(e); cover.Label != test.cover || (!covered && view.Target(e) != test.at) {
			t.Errorf("%s: tapped at %v, under %q", name, view.Target(e), cover.Label)
		}
	}
}

// checkControlsCanBeTapped is for the real captures, in which only some of a map's markers lie under others.
func checkControlsCanBeTapped(t *testing.T, view *View) {
	t.Helper()
	for _, e := range view.Elements {
		at := view.Target(e)
		if cover, covered := view.Cover(e); covered && !strings.Contains(e.Label, "Map Marker") {
			t.Errorf("%s %v is under %s %v", e.Name(), e.Bounds, cover.Name(), cover.Bounds)
		} else if !covered && e.control() && slices.ContainsFunc(view.Elements, func(other Element) bool {
			return e.holds(other) && other.control() && other.Bounds != e.Bounds && at.In(other.Bounds)
		}) {
			t.Errorf("a tap on %s misses it", e.Name())
		}
	}
}

func TestRowsListsAndHints(t *testing.T) {
	const box = ` bounds="[0,0][600,100]"`
	for nodes, want := range map[string]string{
		`<node class="View" scrollable="true" clickable="true"` + box + `><node text="Milk"` + box + `/></node>`: "[1] button “Milk” swipeable from (0,0) to (600,100)\n",
		`<node class="View" scrollable="true" content-desc="Milk"` + box + `/>`:                                  "[1] text “Milk” swipeable from (0,0) to (600,100)\n",
		`<node class="ListView" scrollable="true" long-clickable="true"` + box + `/>`:                            "[1] list scrollable from (0,0) to (600,100)\n",
		`<node class="View" scrollable="true" clickable="true" bounds="[0,0][600,900]"/>`:                        "[1] list scrollable from (0,0) to (600,900)\n",
		`<node class="EditText" text="Search"` + box + `/>`:                                                      "[1] field shows “Search” (its hint, if it is empty) at (300,50)\n",
		`<node class="EditText" text="Search" hint=""` + box + `/>`:                                              "[1] field holds “Search” at (300,50)\n",
	} {
		testkit.Equal(t, viewOf(t, nodes, State{}).List(MaxLabels), want)
	}
}

func TestOnlyTheLockScreensOwnPadAsksForThePIN(t *testing.T) {
	for nodes, want := range map[string]bool{
		`<node package="com.android.systemui" resource-id="com.android.systemui:id/pin_pad_grid"><node/></node>`:                 true,
		`<node package="com.android.systemui" resource-id="com.android.systemui:id/pin_pad_grid"><node enabled="false"/></node>`: false,
		`<node package="com.example.app" resource-id="com.android.systemui:id/pin_pad_grid"/>`:                                   false,
	} {
		testkit.Equal(t, viewOf(t, nodes, State{}).AsksPIN, want)
	}
}
