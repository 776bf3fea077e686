package testphone

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// APK makes a stand-in for a debug build of one of the phone's apps. Its manifest is just the package's name.
func APK(t testing.TB, app string) string {
	var content strings.Builder
	archive := zip.NewWriter(&content)
	testkit.Must(testkit.Must(archive.Create("AndroidManifest.xml"))(t).Write([]byte(app)))(t)
	testkit.Check(t, archive.Close())
	return content.String()
}

// Installed lists the package of each installation so far.
func (p *Phone) Installed() []string {
	return read(p, func() []string { return slices.Clone(p.state.sideloaded) })
}

// Log adds lines from a process to one of logcat's buffers. Each is a level, a tag and a message, as in "E Tag: Text".
func (p *Phone) Log(buffer string, process int, lines ...string) {
	p.locked(func() {
		for _, line := range lines {
			p.state.log = append(p.state.log, [2]string{buffer, fmt.Sprintf("01-05 09:00:00.000 %5d %5d %s\n", process, process, line)})
		}
	})
}

func (p *Phone) install(args []string) result {
	content := p.files[args[len(args)-1]]
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	var app []byte
	if err == nil {
		app, err = fs.ReadFile(archive, "AndroidManifest.xml")
	}
	switch {
	case err != nil:
		return failure(1, "Failure [INSTALL_PARSE_FAILED_NOT_APK]")
	case !slices.Contains(args, "-t"):
		return failure(1, "Failure [INSTALL_FAILED_TEST_ONLY: installPackageLI]")
	case p.strikes(InstallRestricted):
		return failure(1, "Failure [INSTALL_FAILED_USER_RESTRICTED: Install canceled by user]")
	}
	p.state.sideloaded = append(p.state.sideloaded, string(app))
	return printed("Success")
}

func (p *Phone) packageFlags(name string) result {
	switch {
	// Android takes a word with no dot for no package, and lists them all.
	case slices.Contains(p.state.sideloaded, name), len(p.state.sideloaded) > 0 && !strings.Contains(name, "."):
		return printed("    pkgFlags=[ DEBUGGABLE HAS_CODE TEST_ONLY ]")
	case slices.ContainsFunc(apps(), func(a app) bool { return a.pkg == name }):
		return printed("    pkgFlags=[ HAS_CODE ALLOW_BACKUP ]")
	}
	return printed("Unable to find package: %s", name)
}

func (p *Phone) logcat(args []string) (lines result) {
	for _, entry := range p.state.log {
		if slices.Contains(args, entry[0]) {
			lines.stdout += entry[1]
		}
	}
	return lines
}

func (p *Phone) date([]string) result { return printed("01-05 09:00:05") }

// pidof knows no process, as after a crash.
func (p *Phone) pidof([]string) result { return result{status: 1} }
