package android

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/feature/phone/adb"
)

const (
	scrcpyJar = "/data/local/tmp/sidepocket-scrcpy.jar"
	// scrcpyCommand is followed by the server's own version, exactly, and then by its options.
	scrcpyCommand = "CLASSPATH=" + scrcpyJar + " app_process / com.genymobile.scrcpy.Server "
	// Without autosync the server answers when asked for the clipboard. The id keeps clear of a scrcpy that the person runs.
	scrcpyOptions = " scid=51de90c7 tunnel_forward=true video=false audio=false control=true clipboard_autosync=false" +
		" send_device_meta=false send_dummy_byte=false cleanup=false power_on=false"
	scrcpySocket = "localabstract:scrcpy_51de90c7"
	// scrcpyLimit is for the whole of one text.
	scrcpyLimit = 5 * time.Minute
)

// scrcpyVersion reads the complaint of a server that was given another version than its own.
var scrcpyVersion = regexp.MustCompile(`server version \(((\d+)\.(\d+)[\w.-]*)\) does not match`)

// findScrcpy looks for the server where scrcpy itself does: beside the program, or under its prefix.
func findScrcpy(getenv func(string) string) string {
	places := []string{getenv("SCRCPY_SERVER_PATH")}
	folders, program := filepath.SplitList(getenv("PATH")), "scrcpy"
	switch runtime.GOOS {
	case "darwin": // An app that is opened by a click gets a short PATH.
		folders = append(folders, "/opt/homebrew/bin", "/usr/local/bin")
	case "windows":
		program += ".exe"
	}
	for _, folder := range folders {
		if path, err := filepath.EvalSymlinks(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) {
			places = append(places, filepath.Join(path, "../scrcpy-server"), filepath.Join(path, "../../share/scrcpy/scrcpy-server"))
		}
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() && !outdated(place) {
			return place
		}
	}
	return ""
}

// HasScrcpy reports whether this computer has a server that can be used.
func HasScrcpy(getenv func(string) string) bool { return findScrcpy(getenv) != "" }

// outdated knows a server from before 2.4, as Ubuntu 24.04 has it, by a device's name that its code has held since.
func outdated(jar string) bool {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return false // The phone is the judge of that.
	}
	defer archive.Close()
	code, err := fs.ReadFile(archive, "classes.dex")
	return err == nil && !bytes.Contains(code, []byte("/dev/uhid"))
}

// startScrcpy runs the server on the phone and connects to its control socket. It leaves no file there, and stop ends it.
func (p *Phone) startScrcpy(ctx context.Context, jar string) (control io.ReadWriter, stop func(), err error) {
	version, remove, err := p.pushScrcpy(ctx, jar)
	defer remove() // A server that is running has no more need of its file.
	if err != nil {
		return nil, nil, err
	}
	// It outlives a task that is stopped, for long enough to put the clipboard back.
	serving, cancel := within(context.WithoutCancel(ctx), scrcpyLimit)
	server := &span{done: make(chan struct{})}
	var printed adb.Output
	go func() {
		defer close(server.done)
		printed, _ = p.adb.Shell(serving, p.serial, scrcpyCommand+version+scrcpyOptions) // A failure shows at the socket.
	}()
	stop = func() {
		cancel()
		<-server.done
	}
	for try := 0; try < startTries && err == nil && !event.Closed(server.done); try++ {
		if control, err = p.adb.Open(serving, p.serial, scrcpySocket); err == nil {
			return control, stop, nil
		} else if errors.Is(err, adb.ErrRefused) {
			err = p.clock.Sleep(ctx, startPause)
		}
	}
	stop()
	if err == nil {
		err = fmt.Errorf("scrcpy's server did not start on the phone (%s). Update scrcpy, or install ADBKeyboard on the phone", said(printed))
	}
	return nil, nil, err
}

// pushScrcpy copies the server to the phone. The file there is the caller's alone until remove, which is due after an error too.
func (p *Phone) pushScrcpy(ctx context.Context, jar string) (version string, remove func(), err error) {
	release, err := p.adb.Exclusive(ctx, p.serial+scrcpyJar)
	if err != nil {
		return "", func() {}, err
	}
	version, err = p.copyScrcpy(ctx, jar)
	return version, func() {
		defer release()
		_, _ = p.run(context.WithoutCancel(ctx), "rm -f "+scrcpyJar) // If the phone is gone, the next use replaces it.
	}, err
}

// copyScrcpy asks the copy for its version, which needs no process on this computer.
func (p *Phone) copyScrcpy(ctx context.Context, jar string) (version string, err error) {
	file, err := os.Open(jar)
	if err != nil {
		return "", fmt.Errorf("scrcpy's server cannot be read: %w", err)
	}
	defer file.Close()
	if err := p.put(ctx, scrcpyJar, file); err != nil {
		return "", err
	}
	output, err := p.run(ctx, scrcpyCommand+"0")
	if err != nil {
		return "", err
	}
	if match := scrcpyVersion.FindStringSubmatch(output.Text()); match != nil {
		major, _ := strconv.Atoi(match[2]) // The pattern checked both.
		minor, _ := strconv.Atoi(match[3])
		if major > 2 || (major == 2 && minor >= 4) {
			return match[1], nil
		}
	}
	return "", errors.New("the scrcpy on this computer is older than 2.4, or damaged. Update scrcpy, or install ADBKeyboard on the phone")
}
