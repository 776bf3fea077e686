package drive

import (
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
)

func TestABareValueIsAGesturesOneArgument(t *testing.T) {
	for given, want := range map[[2]string]string{
		{"keyevent", "BACK"}: `{"keycode":"BACK"}`, {"tap", ` {"x":1,"y":2}`}: ` {"x":1,"y":2}`, {"wait", ""}: "", {"type_text", `a "b"`}: `{"text":"a \"b\""}`,
	} {
		testkit.Equal(t, testkit.Must(orderOf(given[0], given[1]))(t).Call.Arguments, want)
	}
	for _, name := range []string{"shell", "install_apk", "finish"} {
		_, err := orderOf(name, "{}")
		testkit.Contains(t, err.Error(), "one of these gestures", "tap_element")
	}
}

func TestAdbIsStartedOnlyForAnAndroidProject(t *testing.T) {
	for file, want := range map[string]bool{
		"app/src/main/AndroidManifest.xml": true, "android/app/src/main/AndroidManifest.xml": true, "shared/src/androidMain/AndroidManifest.xml": true,
		"demo.apk": true, "gradlew": false,
	} {
		dir := t.TempDir()
		testkit.WriteFile(t, dir, file, "")
		testkit.Equal(t, holdsAndroidApp(dir), want)
	}
}

func TestALinkThatCameAfterTheGateIsNotFollowed(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "app.apk")
	testkit.Symlink(t, testkit.WriteFile(t, t.TempDir(), "other.apk", ""), path)
	_, _, err := openAPK(dir, path)
	testkit.Contains(t, err.Error(), "escapes")
}

func TestALongLogKeepsItsLatestWholeLines(t *testing.T) {
	testkit.Equal(t, latest("first\nsecond\nthird\n", 9), "[Earlier lines are left out.]\nthird\n")
}
