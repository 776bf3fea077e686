package sdk

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func entry(name string, mode fs.FileMode) *zip.FileHeader {
	header := &zip.FileHeader{Name: name}
	header.SetMode(mode)
	return header
}

var adbName = "adb" + map[string]string{"windows": ".exe"}[runtime.GOOS]

func adbEntry() *zip.FileHeader { return entry("platform-tools/"+adbName, 0o755) }

func zipOf(t *testing.T, entries ...*zip.FileHeader) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, header := range entries {
		if header.UncompressedSize64 > 0 {
			testkit.Must(writer.CreateRaw(header))(t)
		} else {
			testkit.Must(testkit.Must(writer.CreateHeader(header))(t).Write([]byte("content")))(t)
		}
	}
	testkit.Check(t, writer.Close())
	return archive.Bytes()
}

// serve answers with body, and claims a length that is off by extra.
func serve(t *testing.T, status int, body []byte, extra int) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(body)+extra))
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func filesIn(t *testing.T, dir string) (names []string) {
	testkit.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, found fs.DirEntry, err error) error {
		if err == nil && !found.IsDir() {
			names = append(names, path)
		}
		return err
	}))
	return names
}

func TestADownloadReplacesTheToolsWhole(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "platform-tools/old", "")
	archive := zipOf(t, adbEntry(), entry("platform-tools/lib64/libc++.so", 0o644), entry("platform-tools/link", fs.ModeSymlink|0o777), entry("stray", 0o644))
	var last [2]int64
	testkit.Check(t, DownloadTools(t.Context(), serve(t, 200, archive, 0), dir, func(completed, total int64) { last = [2]int64{completed, total} }))
	testkit.Equal(t, last, [2]int64{int64(len(archive)), int64(len(archive))})
	testkit.Equal(t, filesIn(t, dir), []string{"platform-tools/" + adbName, "platform-tools/lib64/libc++.so"})
	testkit.Equal(t, Find("adb", []string{filepath.Join(dir, ToolsFolder)}), filepath.Join(dir, ToolsFolder, adbName))
}

func TestABadDownloadChangesNothing(t *testing.T) {
	huge := entry("platform-tools/huge", 0o644)
	huge.UncompressedSize64 = maxUnpacked
	good := zipOf(t, adbEntry())
	for words, address := range map[string]string{
		"status 404":             serve(t, 404, nil, 0),
		"not a zip file":         serve(t, 200, []byte("<html>Sign in to the Wi-Fi</html>"), 0),
		"unexpected EOF":         serve(t, 200, good, 10),
		"larger than 64 MB":      serve(t, 200, good, maxArchive),
		"holds no adb":           serve(t, 200, zipOf(t, entry("platform-tools/fastboot", 0o755)), 0),
		"outside its folder":     serve(t, 200, zipOf(t, adbEntry(), entry("../../escaped", 0o644)), 0),
		"unpacks to more than 2": serve(t, 200, zipOf(t, adbEntry(), huge), 0),
		"checksum":               serve(t, 200, bytes.Replace(good, []byte("content"), []byte("damaged"), 1), 0),
	} {
		dir := t.TempDir()
		testkit.WriteFile(t, dir, "platform-tools/old", "")
		testkit.Fault(t, DownloadTools(t.Context(), address, dir, func(int64, int64) {}), fault.Device, words, "package manager")
		testkit.Equal(t, filesIn(t, dir), []string{"platform-tools/old"})
	}
}

func TestEmulators(t *testing.T) {
	testkit.SkipWindows(t, "a script cannot play the emulator")
	home := t.TempDir()
	getenv := func(name string) string { return map[string]string{"HOME": home}[name] }
	testkit.Equal(t, testkit.Must(Emulators(t.Context(), getenv))(t), nil)

	program := testkit.WriteFile(t, home, "Android/Sdk/emulator/emulator", strings.Join([]string{
		"#!/bin/sh",
		`[ "$1" = -list-avds ] && exec printf 'INFO    | Storing crashdata in: /tmp/emu.db\nPixel_8\r\nQuiet\n'`,
		`[ "$2" = Quiet ] || printf 'INFO    | Starting\nERROR   | x86_64 emulation requires hardware acceleration!\nBye\n'`,
		"exit 3",
	}, "\n"))
	testkit.Check(t, os.Chmod(program, 0o755))
	testkit.Equal(t, testkit.Must(Emulators(t.Context(), getenv))(t), []string{"Pixel_8", "Quiet"})
	testkit.Fault(t, StartEmulator(t.Context(), getenv, "-wipe-data", home, nil), fault.NotFound, "no emulator")
	for name, reason := range map[string]string{"Pixel_8": "started: x86_64 emulation requires hardware acceleration.", "Quiet": "exit status 3"} {
		ended := make(chan error)
		testkit.Check(t, StartEmulator(t.Context(), getenv, name, home, func(err error) { ended <- err }))
		testkit.Fault(t, <-ended, fault.Device, reason, "emulator-"+name+".log")
	}
}

func TestAnEmulatorsLogsAreLimitedAndItSurvivesTheirReader(t *testing.T) {
	testkit.SkipWindows(t, "a script cannot play the emulator")
	home, logs := t.TempDir(), t.TempDir()
	getenv := func(name string) string { return map[string]string{"HOME": home}[name] }
	program := testkit.WriteFile(t, home, "Android/Sdk/emulator/emulator", strings.Join([]string{
		"#!/bin/sh", `[ "$1" = -list-avds ] && exec echo Chatty`, "head -c 9000000 /dev/zero || exit 1", "kill -PIPE $$", "touch survived",
	}, "\n"))
	testkit.Check(t, os.Chmod(program, 0o755))
	for _, name := range strings.Fields("emulator-a emulator-b emulator-c emulator-d emulator-e emulator-f sidepocket") {
		testkit.WriteFile(t, logs, name+".log", "")
	}
	ended := make(chan struct{})
	testkit.Check(t, StartEmulator(t.Context(), getenv, "Chatty", logs, func(error) { close(ended) }))
	<-ended
	testkit.Must(os.Stat(filepath.Join(filepath.Dir(program), "survived")))(t)
	testkit.Equal(t, testkit.Must(os.Stat(filepath.Join(logs, "emulator-Chatty.log")))(t).Size(), logBytes)
	testkit.Equal(t, filesIn(t, logs), strings.Fields("emulator-Chatty.log emulator-c.log emulator-d.log emulator-e.log emulator-f.log sidepocket.log"))
}
