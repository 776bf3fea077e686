package android

import (
	"context"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// simAsks succeeds while a SIM wants its PIN or PUK. Three wrong tries there block the card.
	simAsks = "getprop gsm.sim.state | grep -qE 'PIN_REQUIRED|PUK_REQUIRED'"
	// whileLocked checks on the phone, just before a key, since a face or a finger may open it at any moment.
	whileLocked = "dumpsys activity activities | grep -q KeyguardShowing=true || exit 0; " + simAsks + " && exit 0; "
)

// Unlock wakes the phone and dismisses its lock screen. If that asks for a PIN, pin is entered, once.
// beforeTyping, which may be nil, is called first if it comes to the PIN. An error from it keeps the PIN back.
func (p *Phone) Unlock(ctx context.Context, pin string, beforeTyping func() error) (opened bool, err error) {
	state, err := p.awake(ctx)
	if err != nil || !state.Locked {
		return err == nil, err
	}
	if _, err := p.run(ctx, "wm dismiss-keyguard"); err != nil {
		return false, err
	}
	view, err := p.Observe(ctx)
	if err != nil || !view.Locked || pin == "" || !view.AsksPIN {
		return err == nil && !view.Locked, err
	}
	if sim, err := p.run(ctx, simAsks); err != nil || sim.Status == 0 {
		return false, err
	}
	if beforeTyping != nil {
		if err := beforeTyping(); err != nil {
			return false, err
		}
	}
	if err := p.enterPIN(ctx, pin); err != nil {
		return false, err
	}
	view, err = p.Observe(ctx) // Its dump waits out the animation.
	return err == nil && !view.Locked, err
}

func (p *Phone) enterPIN(ctx context.Context, pin string) error {
	if strings.ContainsFunc(pin, func(r rune) bool { return !plain(r) }) || len(pieces(pin)) > 1 {
		return fault.New(fault.Invalid, "The saved PIN cannot be typed on a lock screen.").Fix("Save it again, or unlock the phone yourself.")
	}
	// A phone that confirms a PIN by itself is open before Enter, so that key has its own check.
	return p.inject(ctx, whileLocked+"input text "+adb.Quote(pin)+" || exit; "+whileLocked+"input keyevent KEYCODE_ENTER", true)
}

// Lock turns the screen off, which locks a phone that has a lock screen.
func (p *Phone) Lock(ctx context.Context) error { return p.Press(ctx, sleep) }

// awake reads all of the state but the size, after waking the screen if it sleeps.
func (p *Phone) awake(ctx context.Context) (screen.State, error) {
	state, err := p.readState(ctx)
	if err != nil || !state.Asleep {
		return state, err
	}
	if err := p.Press(ctx, wakeUp); err != nil {
		return state, err
	}
	return p.readState(ctx)
}
