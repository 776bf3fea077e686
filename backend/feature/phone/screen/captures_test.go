package screen

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// captures is the folder of output from real phones, which belongs to others and is not in the repository.
func captures(t *testing.T) string {
	t.Helper()
	folder := os.Getenv("SIDEPOCKET_SCREENS")
	if folder == "" {
		t.Skip("SIDEPOCKET_SCREENS names no folder of real captures")
	}
	return folder
}

func capture(t *testing.T, name string) []byte {
	t.Helper()
	return testkit.Must(os.ReadFile(filepath.Join(captures(t), name)))(t)
}

// captured reads a dump, with its screenshot if there is one.
func captured(t *testing.T, name string) (*View, *Tree) {
	t.Helper()
	tree := testkit.Must(ParseTree(capture(t, name+".xml")))(t)
	var frame *Frame
	if shot, err := os.ReadFile(filepath.Join(captures(t), name+".png")); err == nil {
		frame = testkit.Must(DecodeFrame(shot))(t)
	}
	return NewView(frame, tree, State{}), tree
}

// SIDEPOCKET_MARKED names a folder to leave the lists and marked screenshots in, for a look by eye.
func TestEveryCaptureParses(t *testing.T) {
	dumps := testkit.Must(filepath.Glob(filepath.Join(captures(t), "*.xml")))(t)
	if len(dumps) == 0 {
		t.Fatal("the folder holds no dumps")
	}
	for _, path := range dumps {
		name := strings.TrimSuffix(filepath.Base(path), ".xml")
		t.Run(name, func(t *testing.T) {
			view, tree := captured(t, name)
			checkTouchablesListed(t, view, tree.roots)
			checkControlsCanBeTapped(t, view)
			if list := view.List(MaxLabels); len(list) > 9000 || strings.Count(list, "\n") != len(view.Elements) {
				t.Errorf("the list has %d bytes and %d lines for %d elements", len(list), strings.Count(list, "\n"), len(view.Elements))
			}
			var marked []byte
			if view.Frame != nil {
				marked = view.Marked()
				config := testkit.Must(jpeg.DecodeConfig(bytes.NewReader(marked)))(t)
				if image.Pt(config.Width, config.Height) != view.Picture || len(marked) > maxJPEG || view.Frame.Black {
					t.Errorf("the picture is %dx%d in %d bytes, and stated as %v", config.Width, config.Height, len(marked), view.Picture)
				}
			}
			if folder := os.Getenv("SIDEPOCKET_MARKED"); folder != "" {
				testkit.WriteFile(t, folder, name+".txt", view.List(MaxLabels))
				if marked != nil {
					testkit.WriteFile(t, folder, name+".jpg", string(marked))
				}
			}
		})
	}
}

func TestCapturedElements(t *testing.T) {
	for name, lines := range map[string][]string{
		"bottom-nav-empty":           {"button id “addItem” at (643,1021)", "button “Recordings” at (360,1147)"},
		"compose-result":             {"button “Triage” selected at (484,1184)", "button “Remove” at (529,338)"},
		"flutter-sliders-sheet":      {"slider “Iterations · 200 · 38%” from (22,724) to (554,763)"},
		"landscape-tv-form":          {"field “Server Port” shows “3000” (its hint, if it is empty) at (640,541)"},
		"landscape-tv-webview-error": {"button “Go Back” at (58,53)"},
		"ru-settings-developer-miui": {"(минимум 1 день)” unchecked at (317,1134)", "button “Приложение для фиктивных местоположений” at (317,1271)"},
		"webview-document":           {"button id “home” disabled at (53,90)"},
		"zh-tiny-launcher":           {"button “3g.qq.com” at (232,252)"},
		"zillow-map":                 {"button “For sale Home Map Marker, SHOWCASE, $1195000” at (188,808)", "button “Search” selected at (53,1190)"},
	} {
		view, _ := captured(t, name)
		testkit.Contains(t, view.List(MaxLabels), lines...)
	}
}

func checkTouchablesListed(t *testing.T, view *View, nodes []*node) {
	t.Helper()
	listed := map[image.Rectangle]bool{}
	for _, e := range view.Elements {
		listed[e.Bounds] = true
	}
	for _, n := range nodes {
		if shown := n.bounds.Intersect(image.Rectangle{Max: view.Display}); n.touchable() && !n.hidden && !shown.Empty() && !listed[shown] {
			t.Errorf("the %s at %v can be tapped and is not listed", n.class, n.bounds)
		}
		checkTouchablesListed(t, view, n.children)
	}
}

func TestCapturedCommandOutput(t *testing.T) {
	for name, want := range map[string]string{"api24": "com.android.contacts", "api36": "com.google.android.contacts"} {
		if state := ParseState(string(capture(t, "dumpsys/activity-activities-"+name+".excerpt.txt"))); state != (State{App: want, Activity: state.Activity}) || !strings.HasSuffix(state.Activity, "Activity") {
			t.Errorf("%s gave %+v", name, state)
		}
	}
	if display := ActiveDisplay(string(capture(t, "dumpsys/display-foldable-closed.excerpt.txt"))); display != "4619827551948147201" {
		t.Errorf("the closed foldable's display is %q", display)
	}
	if state := ParseState(string(capture(t, "dumpsys/wm-size-override.txt"))); state.Override == (image.Point{}) {
		t.Error("the override size was missed")
	}
	tree := testkit.Must(ParseTree(capture(t, "dumpsys/uiautomator-stdout-miui-stacktrace.txt")))(t)
	if view := NewView(nil, tree, State{}); view.App != "com.android.settings" || len(view.Elements) < 5 {
		t.Errorf("after a stack trace: %s with %d elements", view.App, len(view.Elements))
	}
	// These name many windows and activities, none of which may pass for the one in front.
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(captures(t), "dumpsys", "window-*")))(t) {
		if state := ParseState(string(testkit.Must(os.ReadFile(path))(t))); state != (State{Bars: state.Bars}) {
			t.Errorf("%s gave %+v", filepath.Base(path), state)
		}
	}
}
