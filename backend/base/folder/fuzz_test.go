package folder

import (
	"bytes"
	"encoding/binary"
	"slices"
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

func FuzzJournal(f *testing.F) {
	f.Add([]byte("old"), []byte("longer"), uint(17))
	f.Fuzz(func(t *testing.T, old, data []byte, cut uint) {
		if a, b, whole := parseJournal(old); whole && !bytes.Equal(slices.Concat(a, b), old[journalHeader:]) {
			t.Fatalf("got %q and %q", a, b)
		}
		journal := slices.Concat(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(len(old))), uint64(len(data))), old, data)
		if a, b, whole := parseJournal(journal); !whole || !bytes.Equal(a, old) || !bytes.Equal(b, data) {
			t.Fatalf("got %q and %q", a, b)
		}
		if _, _, whole := parseJournal(journal[:cut%uint(len(journal))]); whole {
			t.Fatal("a journal that was cut short counts as whole")
		}
	})
}
