package screen

import (
	"image"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDump(f *testing.F) {
	for _, nodes := range []string{
		`<node clickable="true" bounds="[-5,10][700,80]"><node text="a&amp;b&#10;c" checkable="true" checked="true" bounds="[0,10][50,80]"/></node>`,
		`<node class="android.widget.EditText" password="true" focused="true" text="x" hint="PIN" resource-id="a:id/pin" bounds="[0,0][9,9]"/>`,
		`<node scrollable="true" bounds="[0,0][600,900]"><node content-desc="Row" long-clickable="true" enabled="false" bounds="[0,0][600,90]"/></node>`,
		`<node package="com.android.systemui" resource-id="com.android.systemui:id/pinEntry" bounds="[0,0][9,9]"><node enabled="true"/></node>`,
	} {
		f.Add(dumpOf(nodes))
	}
	f.Fuzz(func(t *testing.T, dump []byte) {
		tree, err := ParseTree(dump)
		if err != nil {
			return
		}
		view := NewView(nil, tree, State{})
		if list := view.List(MaxLabels); strings.Count(list, "\n") != len(view.Elements) || !utf8.ValidString(list) {
			t.Fatalf("%d elements are listed as %q", len(view.Elements), list)
		}
		if view.App != UnknownApp && !IsPackage(view.App) {
			t.Fatalf("the app is %q", view.App)
		}
		// The saved PIN is typed on this word, so no app's screen may pass for the lock screen.
		if view.AsksPIN && !strings.Contains(string(dump), "com.android.systemui") && !strings.Contains(string(dump), "com.android.keyguard") {
			t.Fatal("another app asks for the PIN")
		}
		for i, e := range view.Elements {
			if e.ID != i+1 || !e.Bounds.In(image.Rectangle{Max: view.Display}) || !view.Target(e).In(e.Bounds) || (e.Password && e.Value != "") {
				t.Fatalf("got %+v, to be tapped at %v", e, view.Target(e))
			}
			if e.Kind == List {
				NewScroll(view, e).Add(view)
			}
		}
		if !view.Signature().Same(view.Signature()) && len(view.Elements) > 0 {
			t.Fatal("the screen differs from itself")
		}
	})
}

func FuzzDumpsys(f *testing.F) {
	f.Add("mResumedActivity: ActivityRecord{1 u0 com.other/.A t1}\ntopResumedActivity=ActivityRecord{2 u10 com.top/.B t2}\nmWakefulness=Dozing\n")
	f.Add("InsetsSource type=ime frame=[0,900][720,1600] visible=true\nOverride size: 720x1600\nisActive=true, displayId=0, uniqueId='local:46'")
	tree, _ := ParseTree(dumpOf(`<node text="Go" clickable="true" bounds="[0,800][600,1000]"/>`))
	f.Fuzz(func(t *testing.T, output string) {
		state := ParseState(output)
		// The app goes into prompts, and the display into a command.
		if (state.App != "" && !IsPackage(state.App)) || strings.Trim(ActiveDisplay(output), "0123456789") != "" {
			t.Fatalf("got %+v on the display %q", state, ActiveDisplay(output))
		}
		view := NewView(nil, tree, state)
		for _, e := range view.Elements {
			if !view.Target(e).In(e.Bounds) {
				t.Fatalf("%+v is tapped at %v with %+v", e, view.Target(e), state)
			}
		}
		if at, ok := view.ToDisplay(view.Space().Sub(image.Pt(1, 1))); !ok || !at.In(image.Rectangle{Max: view.Display}) {
			t.Fatalf("the last pixel of %v is %v on %v", view.Space(), at, view.Display)
		}
	})
}
