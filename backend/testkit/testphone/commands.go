package testphone

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/clock"
)

const (
	darkPanel, litPanel = "4600000000000000001", "4600000000000000002"
	// forever outlasts any test.
	forever = time.Hour
)

// command is the stand-in for one of Android's commands.
func (p *Phone) command(ctx context.Context, name string, args []string) result {
	var delay time.Duration
	var second bool
	p.locked(func() {
		p.commands = append(p.commands, strings.Join(append([]string{name}, args...), " "))
		delay = map[string]time.Duration{
			"uiautomator": p.latency.Dump, "screencap": p.latency.Screenshot, "dumpsys": p.latency.Dumpsys, "input": p.latency.Input,
		}[name]
		if delay > 0 && name == "input" && len(args) == 6 && args[0] == "swipe" { // It returns when the finger lifts.
			lasts, _ := time.ParseDuration(args[5] + "ms")
			delay += lasts
		}
		if name == "uiautomator" && p.strikes(DumpHangs) {
			delay = forever
		}
		if name == "uiautomator" {
			second, p.dumping = p.dumping, true
		}
	})
	if second { // Android registers one automation service, and the process that comes second kills itself.
		return failure(137, "Killed")
	} else if name == "uiautomator" {
		defer p.locked(func() { p.dumping = false })
	}
	if err := (clock.System{}).Sleep(ctx, delay); err != nil {
		return result{status: 129}
	}

	switch name {
	case "app_process":
		return p.appProcess(ctx, args)
	case "uiautomator":
		around := read(p, func() [2]func() { return p.around })
		around[0]()
		defer around[1]()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	standIn := map[string]func([]string) result{
		"am": p.am, "cat": p.cat, "cmd": p.cmd, "dumpsys": p.dumpsys, "getprop": p.getprop, "input": p.input,
		"rm": p.rm, "screencap": p.screencap, "uiautomator": p.uiautomator, "wm": p.wm,
		"ime": p.ime, "pm": p.pm, "settings": p.settings, "logcat": p.logcat, "date": p.date, "pidof": p.pidof,
	}[name]
	if standIn == nil || len(args) == 0 {
		return failure(1, "usage: "+name)
	}
	return standIn(args)
}

func printed(format string, args ...any) result {
	return result{stdout: fmt.Sprintf(format, args...) + "\n"}
}

func failure(status byte, text string) result { return result{stderr: text + "\n", status: status} }

// option is the word after a flag, or "".
func option(args []string, flag string) string {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func (p *Phone) getprop(args []string) result {
	switch {
	case args[0] == "ro.product.model":
		return printed(Model)
	case args[0] == "ro.build.version.release":
		return printed("15")
	case args[0] == "ro.build.version.sdk":
		return printed("35")
	case args[0] == "gsm.sim.state" && p.strikes(SIMLocked):
		return printed("LOADED,PIN_REQUIRED")
	case args[0] == "ro.boot.qemu" && p.strikes(Emulator):
		return printed("1")
	case args[0] == "persist.sys.timezone":
		return printed(Zone)
	}
	return printed("")
}

func (p *Phone) cat(args []string) result {
	content, ok := p.files[args[0]]
	if !ok {
		return failure(1, "cat: "+args[0]+": No such file or directory")
	}
	return result{stdout: content}
}

func (p *Phone) rm(args []string) result {
	delete(p.files, args[len(args)-1])
	return result{}
}

// wm gives the upright size however the phone is held, as Android does.
func (p *Phone) wm(args []string) result {
	if args[0] == "dismiss-keyguard" {
		if !p.state.asleep {
			p.state.guard.dismiss()
		}
		return result{}
	}
	if p.strikes(OverrideSize) {
		return printed("Physical size: %dx%d\nOverride size: %dx%d", width*3/4, height*3/4, width, height)
	}
	return printed("Physical size: %dx%d", width, height)
}

func (p *Phone) dumpsys(args []string) result {
	switch args[0] {
	case "battery":
		return printed("Current Battery Service state:\n  USB powered: true\n  status: 2\n  level: 87\n  scale: 100")
	case "activity":
		if slices.Contains(args, "broadcasts") {
			return p.receivers()
		}
		resumed := fmt.Sprintf("    topResumedActivity=ActivityRecord{51c0de u0 %s t7}", component(p.state.front()))
		if p.strikes(NoActivity) || p.state.asleep {
			resumed = ""
		}
		return printed("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)\n%s\n    isKeyguardShowing=%t", resumed, p.state.guard.locked)
	case "window":
		if slices.Contains(args, "windows") {
			return p.windows()
		}
		shown := p.scene()
		if slices.Contains(args, "InputMethod") {
			return keyboardWindow(shown.keyboard)
		}
		if p.faults[NoInsets] != 0 {
			return printed("WINDOW MANAGER DISPLAY CONTENTS")
		}
		return printed("WINDOW MANAGER DISPLAY CONTENTS\n  InsetsSource id=3 type=ime frame=%s visible=%t flags=\n"+
			"  InsetsSource id=0 type=statusBars frame=[0,0][%[3]d,56] visible=true flags=\n"+
			"  InsetsSource id=1 type=navigationBars frame=[0,%[4]d][%[3]d,%[5]d] visible=true flags=",
			bounds(shown.keyboard), !shown.keyboard.Empty(), shown.size.X, shown.size.Y-44, shown.size.Y)
	case "package":
		return p.packageFlags(args[len(args)-1])
	case "power":
		return p.power()
	case "display":
		return printed("  mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=false, displayId=1, uniqueId='local:%s'}, "+
			"DisplayViewport{type=INTERNAL, valid=true, isActive=true, displayId=0, uniqueId='local:%s'}]", darkPanel, litPanel)
	}
	return failure(0, "Can't find service: "+args[0])
}

// uiautomator exits with 0 after most failures, and then leaves the file alone.
func (p *Phone) uiautomator(args []string) result {
	switch {
	case p.strikes(DumpKilled):
		return failure(137, "Killed")
	case p.strikes(DumpNeverIdle):
		return failure(0, "ERROR: could not get idle state.")
	case p.strikes(DumpNullRoot) || p.state.asleep:
		return failure(0, "ERROR: null root node returned by UiTestAutomationBridge.")
	}
	path := args[len(args)-1]
	p.files[path] = cmp.Or(p.captured.dump, p.scene().xml())
	if p.strikes(NoHints) {
		p.files[path] = regexp.MustCompile(` hint="[^"]*"`).ReplaceAllString(p.files[path], "")
	}
	if p.strikes(DumpEmpty) {
		p.files[path] = `<hierarchy rotation="0" />`
	}
	ended := printed("UI hierchary dumped to: %s", path)
	if p.strikes(DumpStackTrace) {
		ended.stdout = "java.io.FileNotFoundException: /data/system/theme.xml\n\tat java.io.FileInputStream.<init>(FileInputStream.java:160)\n" + ended.stdout
	}
	return ended
}

func (p *Phone) screencap(args []string) result {
	if p.strikes(CaptureFails) {
		return failure(1, "Failed to take screenshot. Status: -1")
	}
	if p.captured.dump != "" {
		return result{stdout: p.captured.png}
	}
	if staged := p.state.staged; staged != nil && staged.player != nil {
		staged.player.Tick()
	}
	shown := p.scene()
	if p.before.app != "" && p.strikes(StaleFrame) {
		shown, p.before = p.before, scene{}
	}
	warning := ""
	if p.strikes(Foldable) && option(args, "-d") != litPanel {
		shown.black = true
		if option(args, "-d") == "" {
			warning = "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display found.\n"
		}
	}
	shown.black = shown.black || p.state.asleep || p.strikes(BlackFrame)
	shown.small = p.strikes(OverrideSize)
	if p.strikes(Animating) {
		p.state.ticks++
		shown.flash = p.state.ticks%2 == 0
	}
	return result{stdout: warning + p.painter.png(shown)}
}

// cmd knows the package service. Like a phone with a Secure Folder, it refuses a query that names no user.
func (p *Phone) cmd(args []string) result {
	if args[0] != "package" || len(args) < 2 {
		return printed("No shell command implementation.")
	}
	if option(args, "--user") == "" || (args[1] == "query-activities" && p.strikes(AppsRefused)) {
		return failure(255, "java.lang.SecurityException: Shell does not have permission to access user 150")
	}
	var lines []string
	for _, app := range p.state.installed() {
		if wanted := option(args, "-p"); wanted == "" || wanted == app.pkg {
			lines = append(lines, "    priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=true", "    "+component(app.pkg))
		}
	}
	for n := 0; n < p.captured.apps && option(args, "-p") == ""; n++ {
		lines = append(lines, "    "+component(fmt.Sprint("com.example.android.application", n)))
	}
	switch {
	case lines == nil:
		return printed("No activity found")
	case args[1] == "resolve-activity" && option(args, "-p") == CameraApp: // It has two icons.
		return printed("android/com.android.internal.app.ResolverActivity")
	}
	return printed("%s", strings.Join(lines, "\n"))
}

func (p *Phone) am(args []string) result {
	if args[0] == "get-current-user" {
		return printed("0")
	}
	if args[0] == "broadcast" {
		p.closeSystemDialogs(args)
		return p.broadcast(args)
	}
	wanted := option(args, "-n")
	if args[0] == "start" && !slices.Contains(args, "android.intent.category.LAUNCHER") && option(args, "-a") != "" {
		return p.state.startIntent(args)
	}
	for _, app := range p.state.installed() {
		if args[0] == "start" && wanted == component(app.pkg) {
			p.state.open(app.pkg)
			return printed("Starting: Intent { cmp=%s }", wanted)
		}
	}
	return failure(0, "Error type 3\nError: Activity class {"+wanted+"} does not exist.")
}

// component holds a $, as real ones do, which an unquoted command line would lose.
func component(app string) string { return app + "/.Main$Start" }
