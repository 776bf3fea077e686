package android

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"sidepocket/backend/feature/phone/adb"
)

const apkFile = "/data/local/tmp/sidepocket-install.apk"

// logLine gives the process and the message of a line in logcat's threadtime format.
var logLine = regexp.MustCompile(`^\S+ \S+ +(\d+) +\d+ [A-Z] (.*)`)

// Install installs an app, or updates it and keeps its data.
func (p *Phone) Install(ctx context.Context, apk io.Reader) error {
	defer func() { _, _ = p.run(context.WithoutCancel(ctx), "rm -f "+apkFile) }() // If the phone is gone, the next use replaces it.
	ctx, cancel := within(ctx, pushLimit)
	defer cancel()
	user, err := p.user(ctx)
	if err == nil {
		err = p.adb.Push(ctx, p.serial, apkFile, apk, p.clock.Now())
	}
	if err != nil {
		return err
	}
	// Android Studio marks its builds as tests, which take -t.
	output, err := p.adb.Shell(ctx, p.serial, "pm install -r -t --user "+user+" "+apkFile)
	if err != nil || strings.Contains("\n"+output.Text(), "\nSuccess") {
		return err
	}
	remedy := ""
	switch text := output.Text(); {
	case strings.Contains(text, "USER_RESTRICTED"):
		remedy = `. The person has to turn on "Install via USB" in Developer options, and tap Install when the phone asks`
	case strings.Contains(text, "UPDATE_INCOMPATIBLE"):
		remedy = ". The installed app has another signature, and removing it would delete its data. Give this build another applicationId, or ask the person"
	case strings.Contains(text, "VERSION_DOWNGRADE"):
		remedy = ". Raise the versionCode"
	case strings.Contains(text, "NO_CERTIFICATES"):
		remedy = ". Sign it, or install a debug build"
	}
	return fmt.Errorf("the phone refused the app: %s%s", said(output), remedy)
}

// Debuggable reports whether an app is a debug build. It fails for one that is not installed.
func (p *Phone) Debuggable(ctx context.Context, app string) (bool, error) {
	output, err := p.run(ctx, "dumpsys package "+adb.Quote(app)+" | grep -F 'pkgFlags=['")
	if err == nil && len(output.Stdout) == 0 {
		err = fmt.Errorf("the phone has no app %s", app)
	}
	return strings.Contains(string(output.Stdout), " DEBUGGABLE "), err
}

// Log is what the phone still holds of an app's log.
type Log struct {
	// Now is the phone's time, as the lines give theirs.
	Now, Crashes, Lines string
}

// Log reads the lines of an app's processes, living and dead. logcat itself can pick only a living one.
func (p *Phone) Log(ctx context.Context, app string) (Log, error) {
	var parts [4]string
	for i, command := range []string{"date '+%m-%d %H:%M:%S'", "pidof " + adb.Quote(app), "logcat -d -v threadtime -b crash", "logcat -d -v threadtime -b main -b system"} {
		output, err := p.run(ctx, command)
		if err != nil {
			return Log{}, err
		}
		parts[i] = strings.ToValidUTF8(string(output.Stdout), "?")
	}
	return Log{Now: strings.TrimSpace(parts[0]), Crashes: crashesOf(parts[2], app), Lines: linesOf(parts[3], app, strings.Fields(parts[1]))}, nil
}

// crashesOf keeps the reports that name the app. Each is written by one process: its own, or for native code, a dumper's.
func crashesOf(log, app string) string {
	names := regexp.MustCompile(`(Process: |>>> )` + regexp.QuoteMeta(app) + `[:, ]`)
	ours := map[string]bool{}
	for line := range strings.Lines(log) {
		if match := logLine.FindStringSubmatch(line); match != nil && names.MatchString(match[2]) {
			ours[match[1]] = true
		}
	}
	var kept strings.Builder
	for line := range strings.Lines(log) {
		if match := logLine.FindStringSubmatch(line); match != nil && ours[match[1]] {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// linesOf follows which app has each process number, and adds what the system says of the app's starts, ends and hangs.
func linesOf(log, app string, living []string) string {
	started := regexp.MustCompile(`^ActivityManager *: Start proc (\d+):([\w.]+)`)
	about := regexp.MustCompile(`^ActivityManager *: (?:(?:Start proc|Killing) \d+:|ANR in |Process |Force stopping )` + regexp.QuoteMeta(app) + `(?:[:/ ]|$)`)
	ours := map[string]bool{}
	for _, process := range living {
		// One whose start is in the log is ours only from there on.
		ours[process] = !strings.Contains(log, "Start proc "+process+":")
	}
	var kept strings.Builder
	for line := range strings.Lines(log) {
		match := logLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if start := started.FindStringSubmatch(match[2]); start != nil {
			ours[start[1]] = start[2] == app
		}
		if ours[match[1]] || about.MatchString(match[2]) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
