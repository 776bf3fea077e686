package android

import (
	"errors"
	"image"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

// writing is a phone with the cursor in a note.
func writing(t *testing.T, server *testphone.Server) rig {
	r := plug(t, server)
	r.sim.Open(testphone.NotesApp)
	r.sim.SetClipboard("theirs")
	r.tap("Body")
	return r
}

func (r rig) installScrcpy(version string) { r.env["PATH"] = testphone.InstallScrcpy(r.t, version) }

func (r rig) arrives(text string) (string, error) {
	before := r.sim.Field("Body")
	err := r.Type(r.t.Context(), text, false)
	return strings.TrimPrefix(r.sim.Field("Body"), before), err
}

// untouched reports whether all that typing borrows is back.
func (r rig) untouched() bool {
	return r.sim.Keyboard() == testphone.OwnKeyboard && !r.sim.KeyboardEnabled(testphone.ADBKeyboard) &&
		r.sim.Clipboard() == "theirs" && len(r.sim.Files()) == 0
}

func TestTypedTextArrivesExactlyOrNotAtAll(t *testing.T) {
	server := testphone.StartServer(t)
	ascii := rapid.StringMatching("([ -~]|%s|['\"$`\\\\\n]){1,12}")
	printable := rapid.StringOfN(rapid.RuneFrom([]rune("é你📷\u200d\u00a0"), unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Zs), 0, 4, -1)
	for route, install := range map[string]func(rig){
		"input":       func(rig) {},
		"ADBKeyboard": func(r rig) { r.sim.InstallADBKeyboard() },
		"scrcpy":      func(r rig) { r.installScrcpy("3.3.1") },
	} {
		t.Run(route, func(t *testing.T) {
			r := writing(t, server)
			install(r)
			right := func(text string) bool {
				got, err := r.arrives(text)
				if route == "input" && strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
					return got == "" && err != nil && strings.Contains(err.Error(), "get scrcpy's server")
				}
				return got == text && err == nil && r.untouched()
			}
			for _, text := range []string{
				"a$a", "#general", "~/x", "it's", "100%sure", "%%s%", "two\nlines", " a  b ", "-d", `\'"`, strings.Repeat("'%s", 9), strings.Repeat("'", 450),
				"caf\u00e9", "\nok\n你好", "hi 📷", strings.Repeat("你", 150),
			} {
				if !right(text) {
					t.Errorf("%.20q went wrong", text)
				}
			}
			for _, text := range []string{"a\tb", "é\x00b", "a\xff", strings.Repeat("a", maxText+1)} {
				if got, err := r.arrives(text); got != "" || err == nil || !strings.Contains(err.Error(), "nothing was typed") {
					t.Errorf("%.20q arrived as %q (%v)", text, got, err)
				}
			}
			testkit.SlowProperty(t, func(t *rapid.T) {
				if text := ascii.Draw(t, "before") + printable.Draw(t, "middle") + ascii.Draw(t, "after"); !right(text) {
					t.Fatalf("%q went wrong", text)
				}
			})
		})
	}
}

func TestARouteThatFailsTypesNothing(t *testing.T) {
	server := testphone.StartServer(t)
	for reason, spoil := range map[string]func(rig){
		"older than 2.4":            func(r rig) { r.installScrcpy("1.25") },
		"server did not start":      func(r rig) { r.sim.Fail(testphone.ScrcpyCrashes) },
		"clipboard did not take":    func(r rig) { r.sim.Fail(testphone.ClipboardRefused) },
		"No space left":             func(r rig) { r.sim.Fail(testphone.StorageFull) },
		"ADBKeyboard did not start": func(r rig) { r.sim.InstallADBKeyboard(); r.sim.Fail(testphone.KeyboardStartsLate) },
	} {
		t.Run(reason, func(t *testing.T) {
			r := writing(t, server)
			r.installScrcpy("2.4")
			spoil(r)
			if got, err := r.arrives("\nok é"); got != "" || err == nil || !strings.Contains(err.Error(), reason) || !r.untouched() {
				t.Errorf("typed %q (%v), leaving %v", got, err, r.sim.Files())
			}
		})
	}
}

func TestPastingWithAnEmptyClipboard(t *testing.T) {
	r := writing(t, testphone.StartServer(t))
	r.installScrcpy("4.0")
	r.sim.SetClipboard("")
	testkit.Equal(t, testkit.Must(r.arrives("é"))(t), "é")
	testkit.Equal(t, r.sim.Clipboard(), "")
}

func TestTheKeyboardComesBack(t *testing.T) {
	r := writing(t, testphone.StartServer(t))
	r.sim.InstallADBKeyboard()
	r.sim.FailTimes(testphone.KeyboardStartsLate, 2)
	r.sim.FailTimes(testphone.DropAfterInput, 1)
	if got, err := r.arrives("é\nmore"); got != "é" || !errors.Is(err, adb.ErrDropped) || errors.Is(err, adb.ErrAbsent) || r.untouched() {
		t.Fatalf("a pulled cable left %q (%v)", got, err)
	}
	r.sim.Replug(t)
	afterCrash := New(r.adb, r.serial, r.time)
	testkit.Check(t, afterCrash.RestoreKeyboard(t.Context()))
	testkit.Equal(t, r.untouched(), true)

	before := len(r.sim.Commands())
	testkit.Check(t, afterCrash.RestoreKeyboard(t.Context()))
	testkit.Equal(t, len(r.sim.Commands()), before+1)
}

func TestTheClipboardComesBack(t *testing.T) {
	server := testphone.StartServer(t)
	for copied, want := range map[string]string{"é": "theirs", "newer": "newer", "": ""} {
		r, keys := writing(t, server), &testkit.Keychain{}
		r.installScrcpy("3.3.1")
		r.Keychain = keys
		r.sim.FailTimes(testphone.DropAfterInput, 1)
		_, err := r.arrives("é\nmore")
		testkit.Equal(t, []any{errors.Is(err, adb.ErrDropped), r.sim.Clipboard()}, []any{true, "é"})
		r.sim.Replug(t)
		r.sim.SetClipboard(copied)
		afterCrash := New(r.adb, r.serial, r.time)
		afterCrash.Keychain = keys
		testkit.Equal(t, testkit.Must(afterCrash.RestoreClipboard(t.Context()))(t), true)
		testkit.Equal(t, []any{r.sim.Clipboard(), len(r.sim.Files()), testkit.Must(keys.Get(t.Context(), r.clipboardAccount()))(t)}, []any{want, 0, ""})
	}
}

func TestASecretStaysOffTheClipboardAndOutOfErrors(t *testing.T) {
	r := writing(t, testphone.StartServer(t))
	r.installScrcpy("3.3.1")
	for _, secret := range []string{"zq7ß", "zq7\t"} {
		err := r.TypeSecret(t.Context(), secret, true)
		testkit.Contains(t, err.Error(), "nothing was typed")
		testkit.Lacks(t, err.Error(), "zq7", "ß", "U+")
	}
	testkit.Equal(t, r.ran("app_process"), 0)
	testkit.Lacks(t, r.inject(t.Context(), "input zq7", true).Error(), "zq7")

	r.sim.InstallADBKeyboard()
	testkit.Check(t, r.TypeSecret(t.Context(), "zq7ß", true))
	testkit.Equal(t, r.sim.Field("Body"), "zq7ß\n")
}

func TestBlockedInputNamesItsSetting(t *testing.T) {
	r := writing(t, testphone.StartServer(t))
	r.sim.Fail(testphone.InputBlocked)
	for _, err := range []error{r.Tap(t.Context(), image.Pt(1, 1)), r.TypeSecret(t.Context(), "1", false)} {
		testkit.Fault(t, err, fault.Device, "USB debugging (Security settings)")
		testkit.Equal(t, errors.Is(err, ErrInputBlocked), true)
	}
}
