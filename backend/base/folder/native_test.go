package folder

import (
	"syscall"
	"testing"
)

func TestGitBashsPathsAreReadAsWindowsOpensThem(t *testing.T) {
	for typed, want := range map[string]string{
		"/c/Users/me/a b": `C:\Users\me\a b`, "/d": `D:\`, "/proc/cygdrive/e/x": `E:\x`, "D:/x": `D:\x`,
		"/tmp/x": `T:\Temp\x`, "/tmpfile": `C:\tmpfile`, "/etc/hosts": `C:\etc\hosts`, `\Windows`: `C:\Windows`, `\d\x`: `C:\d\x`,
		"//server/share/x": `\\server\share\x`, `\\?\UNC\server\share\x`: `\\server\share\x`, `\\?\d:\x`: `d:\x`, `//./D:/x`: `D:\x`,
		`\\.\PhysicalDrive0`: `\\.\PhysicalDrive0`, "c/x": `c\x`,
	} {
		if got := windowsPath(typed, "C:", `T:\Temp`); got != want {
			t.Errorf("%s is read as %s, not %s", typed, got, want)
		}
	}
}

func TestOnlyTheFoldersOwnShareIsNear(t *testing.T) {
	for path, want := range map[string]bool{
		`\\NAS\Work\b`: false, `C:\x`: false, `\\nas\private\x`: true, `\\far\work\x`: true, `\\.\pipe\x`: true, `\??\UNC\far\x`: true,
	} {
		if onOtherShare(`\\nas\work\project`, path) != want {
			t.Errorf("%s: remote should be %v", path, want)
		}
	}
}

func TestAFileThatIsHeldForAMomentIsWaitedFor(t *testing.T) {
	tries := 0
	err := retry(func(err error) bool { return err == syscall.EBUSY }, func() error { //nolint:errorlint // It is not wrapped.
		if tries++; tries < 3 {
			return syscall.EBUSY
		}
		return nil
	})
	if err != nil || tries != 3 {
		t.Errorf("after %d tries: %v", tries, err)
	}
}
