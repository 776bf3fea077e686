package folder

import (
	"strings"
	"testing"
)

func FuzzWindowsPath(f *testing.F) {
	for _, path := range []string{"/c/a", "/tmp/a", `//?/UNC/nas/a`, `\\.\d:\a`, `\a`, `//?/UNC/?/C:/a`} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		// The guard judges this spelling, so a second reading must not make it another path.
		native := windowsPath(path, "C:", `T:\Temp`)
		if again := windowsPath(native, "C:", `T:\Temp`); again != native || strings.Contains(native, "/") {
			t.Fatalf("it is read as %q, and then as %q", native, again)
		}
		if strings.HasPrefix(native, `\`) && !onOtherShare(`C:\project`, native) {
			t.Fatalf("%q has no drive, and is not remote", native)
		}
	})
}
