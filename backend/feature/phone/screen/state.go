package screen

import (
	"image"
	"regexp"
	"strings"
	"sync"
)

// UnknownApp stands for a foreground app that nothing revealed.
const UnknownApp = "unknown"

const packageName = `[A-Za-z][\w.]{0,254}`

var (
	wholePackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + packageName + `$`) })
	// With several windows each has a resumed activity, so the top one is sought first.
	topActivity = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`topResumedActivity=ActivityRecord\{\S+ (?:u\d+ )?(` + packageName + `)/([^\s}]*)`)
	})
	resumedActivity = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`ResumedActivity: ?ActivityRecord\{\S+ (?:u\d+ )?(` + packageName + `)/([^\s}]*)`)
	})
	keyboardInset  = regexp.MustCompile(`type=(?:ime|ITYPE_IME) frame=(\S+).* visible=true`)
	overrideSize   = regexp.MustCompile(`Override size: ([1-9]\d{1,4})x([1-9]\d{1,4})`)
	notAwake       = regexp.MustCompile(`(?:mWakefulness|getWakefulnessLocked\(\))=(Asleep|Dozing|Dreaming)`) // Samsung's Android 11 has the second name.
	activeViewport = regexp.MustCompile(`isActive=true, displayId=0, uniqueId='local:(\d+)'`)
)

// State is what `dumpsys` and `wm size` say about the screen.
type State struct {
	// App is the foreground package, or "". Activity is the class of its screen.
	App, Activity  string
	Asleep, Locked bool
	// Keyboard is the area that the keyboard covers. It is empty when that is hidden, and before Android 11.
	Keyboard       image.Rectangle
	KeyboardWindow KeyboardWindow
	// Override is the size set with `wm size`, or zero.
	Override image.Point
	Bars     Bars
}

// ParseState reads any mix of `dumpsys activity activities`, `dumpsys window`, `dumpsys power` and `wm size`.
func ParseState(output string) State {
	state := State{Asleep: notAwake.MatchString(output), Locked: strings.Contains(output, "KeyguardShowing=true"), Bars: parseBars(output)}
	if match := topActivity().FindStringSubmatch(output); match != nil {
		state.App, state.Activity = match[1], match[2]
	} else if match := resumedActivity().FindStringSubmatch(output); match != nil {
		state.App, state.Activity = match[1], match[2]
	}
	if match := keyboardInset.FindStringSubmatch(output); match != nil {
		state.Keyboard = parseBounds(match[1])
	}
	state.KeyboardWindow = parseKeyboardWindow(output)
	if match := overrideSize.FindStringSubmatch(output); match != nil {
		state.Override = point(match[1], match[2])
	}
	return state
}

// ActiveDisplay finds the id of the lit panel in `dumpsys display`, as `screencap -d` takes it, or "".
func ActiveDisplay(output string) string {
	if match := activeViewport.FindStringSubmatch(output); match != nil {
		return match[1]
	}
	return ""
}

// IsPackage reports whether text has the form of an Android package name, and so is safe in a prompt.
func IsPackage(text string) bool { return wholePackage().MatchString(text) }
