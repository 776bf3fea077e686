package testphone

import "image"

// systemUI draws the lock screen, while dumpsys goes on naming the app behind it.
const systemUI = "com.android.systemui"

// keyguard is the lock screen.
type keyguard struct {
	// set is true for a phone that locks when its screen goes off.
	set, locked bool
	// asking is true while the PIN entry shows.
	asking       bool
	pin, entered string
	tries        int
}

// Lock gives the phone a lock screen, and leaves it locked and asleep. With no pin, a swipe opens it.
func (p *Phone) Lock(pin string) {
	p.locked(func() {
		p.state.guard.set, p.state.guard.pin = true, pin
		p.state.sleep()
	})
}

// Unlock wakes and opens the phone, as its owner would.
func (p *Phone) Unlock() {
	p.locked(func() { p.state.asleep, p.state.guard.locked, p.state.guard.asking = false, false, false })
}

// Locked reports whether the lock screen is up.
func (p *Phone) Locked() bool { return read(p, func() bool { return p.state.guard.locked }) }

// PINTries counts the PINs that were entered, right or wrong.
func (p *Phone) PINTries() int { return read(p, func() int { return p.state.guard.tries }) }

func (s *state) sleep() {
	s.asleep, s.guard.locked, s.guard.asking, s.guard.entered = true, s.guard.set, false, ""
}

func (k *keyguard) dismiss() {
	k.locked = k.locked && k.pin != ""
	k.asking = k.locked
}

func (k *keyguard) submit() {
	if k.asking && k.entered != "" {
		k.tries++
		k.locked = k.entered != k.pin
		k.asking, k.entered = k.locked, ""
	}
}

// lockScreen in Compose has no entry, and the same pad for the phone's PIN and for the SIM's.
func (p *Phone) lockScreen(size image.Point) []widget {
	k := &p.state.guard
	switch {
	case k.asking && p.faults[ComposeLock] != 0:
		return []widget{heading(size, "Enter PIN"), {look: textLook, id: "pin_pad_grid", box: band(size, 400, 600)}}
	case p.faults[SIMLocked] != 0:
		return k.widgets(size, "simPinEntry")
	}
	return k.widgets(size, "pinEntry")
}

func (k *keyguard) widgets(size image.Point, entry string) []widget {
	if !k.asking {
		return []widget{heading(size, "9:00"), {look: textLook, id: "keyguard_indication_text", text: "Swipe up to open", box: band(size, 200, 70)}}
	}
	return []widget{
		heading(size, "Enter your PIN"),
		{look: fieldLook, id: entry, text: k.entered, box: band(size, 200, 100), focused: true, password: true},
		{look: buttonLook, id: "key_enter", text: "Enter", box: band(size, 324, 96), tap: k.submit},
	}
}
