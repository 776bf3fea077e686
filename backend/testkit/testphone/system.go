package testphone

import (
	"encoding/base64"
	"slices"
	"strings"
)

// The keyboards.
const (
	OwnKeyboard = "com.example.keyboard/.Latin$Ime"
	ADBKeyboard = "com.android.adbkeyboard/.AdbIME"
)

// InstallADBKeyboard installs that keyboard, turned off.
func (p *Phone) InstallADBKeyboard() { p.locked(func() { p.state.keyboards[ADBKeyboard] = false }) }

// Keyboard is the keyboard in use.
func (p *Phone) Keyboard() string { return read(p, func() string { return p.state.ime }) }

// KeyboardEnabled reports whether a keyboard is turned on.
func (p *Phone) KeyboardEnabled(id string) bool {
	return read(p, func() bool { return p.state.keyboards[id] })
}

func (p *Phone) ime(args []string) result {
	s, id := &p.state, args[len(args)-1]
	enabled, installed := s.keyboards[id]
	switch {
	case args[0] == "list":
		var list strings.Builder
		for id, enabled := range s.keyboards {
			if enabled || slices.Contains(args, "-a") {
				list.WriteString(id + "\n")
			}
		}
		return result{stdout: list.String()}
	case installed && (args[0] == "enable" || args[0] == "disable"):
		s.keyboards[id] = args[0] == "enable"
		return printed("Input method %s: now %sd", id, args[0])
	case enabled && args[0] == "set":
		s.ime = id
		return printed("Input method %s selected for user #0", id)
	}
	return failure(255, "Unknown input method "+id+" cannot be selected for user #0")
}

// receivers is the part of `dumpsys activity broadcasts` that shows whether ADBKeyboard listens.
func (p *Phone) receivers() result {
	if p.state.ime != ADBKeyboard || p.strikes(KeyboardStartsLate) {
		return printed("  Registered Receivers:")
	}
	return printed("  Registered Receivers:\n    Filter #0: BroadcastFilter{8d1}\n      Action: \"ADB_INPUT_B64\"")
}

// broadcast succeeds whether or not anything listens, as on a phone.
func (p *Phone) broadcast(args []string) result {
	if option(args, "-a") == "ADB_INPUT_B64" && p.state.ime == ADBKeyboard && p.faults[KeyboardStartsLate] == 0 {
		text, _ := base64.StdEncoding.DecodeString(option(args, "msg")) // Bad text types nothing.
		p.state.write(string(text))
		p.dropIfPulled()
	}
	return printed("Broadcasting: Intent { act=%s flg=0x400000 }\nBroadcast completed: result=0", option(args, "-a"))
}

// settings can only be read.
func (p *Phone) settings(args []string) result {
	if args[0] != "get" || len(args) != 3 {
		return failure(255, "Invalid command: "+args[0])
	}
	if args[2] == "enabled_accessibility_services" && p.strikes(TalkBack) {
		return printed("com.google.android.marvin.talkback/com.google.android.marvin.talkback.TalkBackService")
	}
	if value, ok := map[string]string{"default_input_method": p.state.ime, "screen_brightness": "128", "airplane_mode_on": "0"}[args[2]]; ok {
		return printed("%s", value)
	}
	return printed("null")
}

// pm can list and install.
func (p *Phone) pm(args []string) result {
	if args[0] == "install" {
		return p.install(args)
	}
	if len(args) < 2 || args[0] != "list" || args[1] != "packages" {
		return failure(255, "Unknown command: "+args[0])
	}
	var list strings.Builder
	for _, app := range p.state.installed() {
		list.WriteString("package:" + app.pkg + "\n")
	}
	return result{stdout: list.String()}
}
