package android

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/doctor"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/screen"
)

const (
	checkFile = "/data/local/tmp/sidepocket-check"
	// From Android 11 on, dumpsys says where the keyboard is.
	android11 = 30
	restart   = " Restart the phone and check again."
)

// trial is one examination of a phone.
type trial struct {
	*Phone
	level int
	// woken is true once the trial has turned the screen on.
	woken bool
}

// Examine tries each thing that tasks rely on, and leaves the phone as it was. No finding quotes what the phone printed,
// beyond its make and version, so that they can be passed on.
func (p *Phone) Examine(ctx context.Context) []doctor.Finding {
	t := &trial{Phone: p}
	defer func() {
		if t.woken {
			ctx, cancel := within(context.WithoutCancel(ctx), commandLimit/10)
			defer cancel()
			_ = p.Lock(ctx) // Its own timeout does the same.
		}
	}()
	var findings []doctor.Finding
	for _, check := range []doctor.Check{
		{Name: "Android", Run: t.version}, {Name: "Touch", Run: t.touch}, {Name: "Waking", Run: t.waking}, {Name: "Lock", Run: t.lock},
		{Name: "Screenshot", Run: t.screenshot}, {Name: "Apps", Run: t.apps}, {Name: "Files", Run: t.files},
		{Name: "Keyboard", Optional: true, Run: t.keyboard}, {Name: "Typing", Run: t.typing},
		{Name: "TalkBack", Optional: true, Run: t.screenReader}, {Name: "Elements", Run: t.elements},
	} {
		// One at a time, since later ones need the screen on.
		finding := doctor.Doctor{check}.Examine(ctx)[0]
		if !finding.OK && ctx.Err() != nil {
			finding.Optional, finding.Detail = false, "The phone did not answer in time. Check that it is not frozen, and plug it in again."
		}
		if findings = append(findings, finding); ctx.Err() != nil || !findings[0].OK {
			break
		}
	}
	return findings
}

// problem is an error in whole sentences.
type problem string

func (p problem) Error() string { return string(p) }

func (t *trial) version(ctx context.Context) (string, error) {
	output, err := t.run(ctx, "getprop ro.product.manufacturer; getprop ro.product.model; getprop ro.build.version.release; getprop ro.build.version.sdk")
	lines := strings.Split(string(output.Stdout), "\n")
	if err != nil || len(lines) < 4 {
		return "", problem("The phone runs no command. Try another cable or port. It needs Android 7 or later.")
	}
	t.level, _ = strconv.Atoi(strings.TrimSpace(lines[3])) // Unknown counts as old.
	return fmt.Sprintf("%s, Android %s (API %d).", safetext.Line(lines[0]+" "+lines[1], 80), safetext.Line(lines[2], 20), t.level), nil
}

func (t *trial) touch(ctx context.Context) (string, error) {
	err := t.Nudge(ctx)
	if err != nil && !errors.Is(err, ErrInputBlocked) {
		err = problem("The phone refuses input." + restart)
	}
	return "It takes taps and keys, and can be kept awake.", err
}

func (t *trial) waking(ctx context.Context) (string, error) {
	output, err := t.run(ctx, readWakefulness)
	if err != nil || len(output.Stdout) == 0 {
		return "", problem(`It does not say whether its screen is on, so a task cannot wake it. Turn on "Stay awake" in Developer options.`)
	}
	if !screen.ParseState(string(output.Stdout)).Asleep {
		return "It says that its screen is on.", nil
	}
	t.woken = true
	if state, err := t.awake(ctx); err != nil || state.Asleep {
		return "", problem("Its screen does not come on. Open its cover, or press its power button, and check again.")
	}
	return "Its screen was off, and came on.", nil
}

func (t *trial) lock(ctx context.Context) (string, error) {
	output, err := t.run(ctx, readActivities)
	state := screen.ParseState(string(output.Stdout))
	switch {
	case err != nil || !bytes.Contains(output.Stdout, []byte("KeyguardShowing=")):
		return "", problem("It does not say whether it is locked, so a task cannot unlock it. Unlock it yourself before a task.")
	case state.Locked:
		return "It says that it is locked. A task uses a kept PIN, or asks you.", nil
	}
	return "It says that it is not locked.", nil
}

func (t *trial) screenshot(ctx context.Context) (string, error) {
	began := t.clock.Now()
	shot, _ := t.capture(ctx) // Nothing decodes as no picture.
	took := t.clock.Now().Sub(began)
	frame, err := screen.DecodeFrame(shot)
	switch {
	case err != nil:
		return "", problem("It gives no screenshot. Unlock it, go to its home screen and check again.")
	case frame.Black:
		return "", problem("The screenshot is black, as it is in apps that forbid them. Go to the home screen and check again.")
	}
	return fmt.Sprintf("%d by %d pixels, in %.1f s.", frame.Size().X, frame.Size().Y, took.Seconds()), nil
}

func (t *trial) elements(ctx context.Context) (string, error) {
	release, err := t.adb.Exclusive(ctx, t.serial)
	if err != nil {
		return "", err
	}
	defer release()
	began := t.clock.Now()
	read, _ := t.dumpUnlessResting(ctx) // A lost phone has no tree.
	took := t.clock.Now().Sub(began)
	switch {
	case read.problem == dumpTaken:
		return "", problem("Another program is reading the screen, and Android allows only one. Close Appium, Maestro or a running UI test.")
	case read.tree == nil || len(screen.NewView(nil, read.tree, screen.State{}).Elements) == 0:
		return "", problem("The screen's elements cannot be read. Go to a screen on which nothing moves, and check again.")
	}
	return fmt.Sprintf("They are read in %.1f s, which is most of a step's time.", took.Seconds()), nil
}

func (t *trial) apps(ctx context.Context) (string, error) {
	if _, err := t.Apps(ctx); err != nil {
		return "", problem("It does not list its apps, so a task has to find their icons. Switch to the phone's main user, and check again.")
	}
	return "It lists the apps that can be opened.", nil
}

func (t *trial) files(ctx context.Context) (string, error) {
	err := t.put(ctx, checkFile, strings.NewReader("check"))
	output, _ := t.run(ctx, "cat "+checkFile+"; rm -f "+checkFile) // Judged by what it printed.
	if err != nil || output.Text() != "check" {
		return "", problem("It takes no file from this computer. Free some of its storage.")
	}
	return "It takes files from this computer.", nil
}

func (t *trial) keyboard(context.Context) (string, error) {
	if t.level < android11 {
		return "", problem("Before Android 11 a phone does not say where its keyboard is. Use a model that sees pictures.")
	}
	return "This version says what its keyboard covers.", nil
}

// typing starts scrcpy's server, but leaves the clipboard alone.
func (t *trial) typing(ctx context.Context) (string, error) {
	if installed, _ := t.hasADBKeyboard(ctx); installed {
		return "Any text can be typed, through ADBKeyboard.", nil
	}
	jar := findScrcpy(t.adb.Getenv)
	if jar == "" {
		return "", problem("Characters such as é or ü cannot be typed. Get scrcpy's server in Menu → Devices, or with `sidepocket devices get-scrcpy`.")
	}
	_, stop, err := t.startScrcpy(ctx, jar)
	if err != nil {
		return "", problem("scrcpy's server does not start on it, so characters such as é or ü cannot be typed. Run `sidepocket devices get-scrcpy`, or install ADBKeyboard on the phone.")
	}
	stop()
	return "scrcpy's server starts, for text outside ASCII.", nil
}

func (t *trial) screenReader(ctx context.Context) (string, error) {
	if on, _ := t.HasScreenReader(ctx); on {
		return "", problem("Android suspends TalkBack, and services like it, each time that a task reads the screen. Take over or stop the task to use the phone yourself.")
	}
	return "No screen reader is on.", nil
}

// Impersonal drops the finding that is about the person: whether they use a screen reader.
func Impersonal(findings []doctor.Finding) []doctor.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f doctor.Finding) bool { return f.Name == "TalkBack" })
}
