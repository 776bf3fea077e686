package testphone

import (
	"image"
	"slices"
	"strconv"
	"strings"
)

// Drag is a touch that was held and then moved.
type Drag struct {
	From, To image.Point
}

// Dragged lists the drags. A swipe is not one.
func (p *Phone) Dragged() []Drag {
	return read(p, func() []Drag { return slices.Clone(p.state.drags) })
}

// input is the stand-in for Android's `input`. The caller holds mu.
func (p *Phone) input(args []string) result {
	if p.strikes(InputBlocked) {
		return failure(255, "Exception occurred while executing '"+args[0]+"':\njava.lang.SecurityException: "+
			"Injecting input events requires the caller to have the INJECT_EVENTS permission.")
	}
	if p.state.noteActivity(args); args[len(args)-1] == "KEYCODE_UNKNOWN" {
		return result{} // It reaches the app, which ignores it.
	}
	var numbers []int
	for _, arg := range args[1:] {
		if number, err := strconv.Atoi(arg); err == nil {
			numbers = append(numbers, number)
		}
	}
	before := p.scene()
	switch verb := args[0]; {
	case verb == "tap" && len(numbers) == 2:
		p.tap(image.Pt(numbers[0], numbers[1]))
	case verb == "swipe" && len(numbers) >= 4:
		p.state.swipe(numbers[1] - numbers[3])
	case verb == "draganddrop" && len(numbers) >= 4:
		p.state.drags = append(p.state.drags, Drag{image.Pt(numbers[0], numbers[1]), image.Pt(numbers[2], numbers[3])})
	case verb == "keyevent" && slices.Contains(args, "KEYCODE_COPY"):
		p.copyText(p.state.text[p.state.focus])
	case verb == "keyevent" && slices.Contains(args, "KEYCODE_TAB"):
		p.tab()
	case verb == "keyevent" && len(args) > 1:
		for _, key := range args[1:] {
			p.state.press(strings.TrimPrefix(key, "KEYCODE_"))
		}
	case strings.Join(args, " ") == "keycombination KEYCODE_CTRL_LEFT KEYCODE_MOVE_END":
		p.state.afterCursor = 0
	case verb == "text" && len(args) > 1: // Further words are ignored, as on a phone.
		text := strings.ReplaceAll(args[1], "%s", " ")
		if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
			return failure(255, "Exception occurred while executing 'text':\njava.lang.NullPointerException: Attempt to get length of null array")
		}
		if len(text) > 1 && p.strikes(DropsCharacters) {
			text = text[:1] + text[2:]
		}
		p.state.write(text)
	default:
		return failure(255, "Error: Invalid arguments for command: "+verb)
	}
	p.before, p.inputs = before, append(p.inputs, strings.Join(args, " "))
	p.dropIfPulled()
	return result{}
}

func (p *Phone) dropIfPulled() {
	if p.strikes(DropAfterInput) {
		_, _ = p.server.ask("host:disconnect:" + p.Serial) // A failure shows as a phone that stays listed.
		p.link.close()
	}
}

func (p *Phone) tap(at image.Point) {
	shown := p.scene()
	if p.state.asleep {
		return
	}
	if at.In(shown.keyboard) {
		p.state.write("g") // A tap through the keyboard hits a key.
		return
	}
	for _, w := range slices.Backward(shown.widgets) {
		if w.tap != nil && at.In(w.box) {
			if p.state.afterCursor = 0; w.look == fieldLook && p.strikes(CursorInMiddle) {
				p.state.afterCursor = len([]rune(w.text)) / 2
			}
			w.tap()
			return
		}
	}
}

func (s *state) swipe(up int) {
	switch {
	case s.asleep:
	case s.guard.locked:
		if up > 0 {
			s.guard.dismiss()
		}
	case s.app == SettingsApp:
		s.scroll = min(max(s.scroll+up/rowHeight, 0), len(switches())-rowsShown)
	case s.app == ContactsApp:
		up -= min(max(up, -touchSlop), touchSlop)
		s.scrolled = max(min(s.scrolled+up, (len(s.contacts)-rowsShown)*rowHeight), 0)
	}
}

func (s *state) write(text string) {
	if s.guard.asking {
		s.guard.entered += text
	} else if s.focus != "" && !s.guard.locked {
		s.insert(text)
	}
}

func (s *state) press(key string) {
	switch {
	case key == "WAKEUP", key == "POWER" && s.asleep:
		s.asleep = false
	case key == "SLEEP", key == "POWER":
		s.sleep()
	case s.asleep:
	case s.guard.locked:
		if key == "ENTER" {
			s.guard.submit()
		}
	case key == "PASTE":
		s.write(s.clipboard)
	case key == "BACK" && s.keyboard:
		s.keyboard = false
	case key == "BACK" || key == "HOME":
		s.open(LauncherApp)
	case key == "ENTER" && (s.focus == "Search here" || s.focus == "Address"):
		s.submit()
	case key == "ENTER" && s.focus == "Body":
		s.write("\n")
	case key == "ENTER" && s.focus == "Code":
		s.signIn()
	default:
		s.edit(key)
	}
}
