package testphone

import "time"

// ScreenTimeout is the shortest that Android's settings offer.
const ScreenTimeout = 15 * time.Second

// Idle lets time pass for the screen's timeout alone.
func (p *Phone) Idle(d time.Duration) {
	p.locked(func() {
		if p.state.idle += d; p.state.idle >= ScreenTimeout {
			p.state.sleep()
		}
	})
}

// Asleep reports whether the screen is off.
func (p *Phone) Asleep() bool { return read(p, func() bool { return p.state.asleep }) }

// noteActivity restarts the timeout for an input that reaches an app. Android keeps WAKEUP to itself, so on a screen
// that is on, that key does nothing.
func (s *state) noteActivity(args []string) {
	if wakes := args[len(args)-1] == "KEYCODE_WAKEUP"; wakes == s.asleep {
		s.idle = 0
	}
}

func (p *Phone) power() result {
	name, value := "mWakefulness", "Awake"
	if p.state.asleep {
		value = "Asleep"
	}
	if p.strikes(SamsungPower) {
		if name = "getWakefulnessLocked()"; p.state.asleep {
			value = "Dozing"
		}
	}
	return printed("  %s=%s\n  mWakefulnessChanging=false", name, value)
}
