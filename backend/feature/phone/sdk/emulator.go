package sdk

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
)

const (
	listLimit = 20 * time.Second
	// logRead is how much of a log is searched for the reason of a failed start.
	logRead  = 64 << 10
	logBytes = 5 << 20
	keptLogs = 5
)

var (
	// emulatorName is what Android Studio allows. It also tells names from the log lines that some versions print among them.
	emulatorName = regexp.MustCompile(`^[\w.-]+$`)
	logName      = regexp.MustCompile(`^emulator-[\w.-]+\.log$`)
	complaint    = regexp.MustCompile(`(?m)^(?:emulator: )?(?:PANIC|FATAL|ERROR)\b[\s|:]*(.+)`)
)

// findEmulator prefers the SDK's folder, since PATH often has the retired launcher from its tools folder.
func findEmulator(getenv func(string) string) string {
	return Find("emulator", append(Folders(getenv, "emulator"), filepath.SplitList(getenv("PATH"))...))
}

// Emulators names the virtual devices. There are none without the SDK's emulator.
func Emulators(ctx context.Context, getenv func(string) string) ([]string, error) {
	program := findEmulator(getenv)
	if program == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	command := exec.CommandContext(ctx, program, "-list-avds")
	command.SysProcAttr, command.WaitDelay = detached(), time.Second
	output, err := command.Output()
	// Its crash reporter may hold the pipe after a good end.
	if command.ProcessState == nil || !command.ProcessState.Success() {
		return nil, fault.New(fault.Device, "The emulators cannot be listed (%v).", err).Fix("Run `%s -list-avds` in a terminal to see why.", program)
	}
	var names []string
	for line := range strings.Lines(string(output)) {
		if name := strings.TrimSpace(line); emulatorName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// StartEmulator starts a virtual device that outlives this process, with the beginning of its output in logDir.
// onEnd is given the words for an end that came too soon.
func StartEmulator(ctx context.Context, getenv func(string) string, name, logDir string, onEnd func(error)) error {
	names, err := Emulators(ctx, getenv)
	if err != nil {
		return err
	}
	if !slices.Contains(names, name) {
		return fault.New(fault.NotFound, "There is no emulator %.80q.", name).Fix("Create one in Android Studio's Device Manager.")
	}
	program := findEmulator(getenv)
	command := outliving(program, "-avd", name)
	command.Dir, command.SysProcAttr, command.WaitDelay = filepath.Dir(program), detached(), time.Second
	folder.MakeRoom(logDir, ".", logName, keptLogs)
	log, err := os.Create(filepath.Join(logDir, "emulator-"+name+".log"))
	if err == nil {
		output := &beginning{file: log, room: logBytes}
		command.Stdout, command.Stderr = output, output
		if err = command.Start(); err != nil {
			log.Close()
		}
	}
	if err != nil {
		return fault.New(fault.Device, "The emulator %s cannot be started: %v.", name, err).Fix("Start it from Android Studio's Device Manager.")
	}
	go func() {
		_ = command.Wait() // ProcessState says the same.
		log.Close()
		onEnd(fault.New(fault.Device, "The emulator %s ended as it started: %s.", name, cmp.Or(reasonIn(log.Name()), command.ProcessState.String())).
			Fix("Try it from Android Studio's Device Manager. Its output is in %s.", log.Name()))
	}()
	return nil
}

// beginning keeps the first bytes that it is given. It never fails, since an emulator would hang on a pipe that nobody reads.
type beginning struct {
	file *os.File
	room int
}

func (b *beginning) Write(data []byte) (int, error) {
	if kept := data[:min(len(data), b.room)]; len(kept) > 0 {
		b.room -= len(kept)
		_, _ = b.file.Write(kept)
	}
	return len(data), nil
}

// reasonIn finds a log's first error, else its last line.
func reasonIn(path string) string {
	data, _ := textfile.ReadFirst(os.Open, path, logRead) // What was read will do.
	text := strings.TrimSpace(string(data))
	reason := text[strings.LastIndexByte(text, '\n')+1:]
	if found := complaint.FindStringSubmatch(text); found != nil {
		reason = found[1]
	}
	return strings.TrimRight(safetext.Line(reason, 300), ".!")
}
