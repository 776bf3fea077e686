// Package android drives one phone with Android's own commands: it observes the screen, touches it,
// types and launches apps. It installs nothing.
package android

import (
	"context"
	"errors"
	"strings"
	"time"
	"weak"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/screen"
)

const (
	commandLimit = 30 * time.Second
	// dumpLimit is a little over the 11 seconds after which uiautomator gives up by itself.
	dumpLimit = 15 * time.Second
)

// ErrSilent is inside the fault of a command that ran out of time.
var ErrSilent = errors.New("the phone did not answer in time")

// Phone is one phone. It remembers what it learns while observing, so Observe and Screenshot serve one caller at a time.
type Phone struct {
	adb    *adb.Client
	serial string
	clock  clock.Clock

	// WithoutScrcpy, if set, hears that a text needs scrcpy's server, and says why nothing was typed.
	WithoutScrcpy func(context.Context) error

	// Keychain, if set, holds the clipboard's text while typing has borrowed it, since that may be a password.
	Keychain keychain.Store

	// Known may be shared with the Phones that come later for the same phone.
	Known  *Known
	recall *Recall

	dumpLimit time.Duration
	// panels is true once the phone has shown that it has several displays.
	panels bool
	rest   treeRest
	pace   pace
	// seen is the last screenshot, for as long as a task holds it.
	seen weak.Pointer[screen.Frame]
}

// New makes a Phone without any I/O.
func New(client *adb.Client, serial string, clock clock.Clock) *Phone {
	return &Phone{adb: client, serial: serial, clock: clock, dumpLimit: dumpLimit, Known: &Known{}}
}

// Identity is what a phone says about itself.
type Identity struct {
	Model    string
	Emulator bool
}

// Identify asks the phone's properties, since a serial does not tell an emulator from a phone.
func (p *Phone) Identify(ctx context.Context) (Identity, error) {
	output, err := p.run(ctx, "getprop ro.product.model; getprop ro.kernel.qemu; getprop ro.boot.qemu")
	model, qemu, _ := strings.Cut(string(output.Stdout), "\n")
	return Identity{Model: safetext.Line(model, 60), Emulator: strings.Contains(qemu, "1")}, err
}

func (p *Phone) run(ctx context.Context, command string) (adb.Output, error) {
	return p.Shell(ctx, command, commandLimit)
}

// Shell runs a command line on the phone. One that outlasts limit is ended, with ErrSilent inside the fault.
func (p *Phone) Shell(ctx context.Context, command string, limit time.Duration) (adb.Output, error) {
	ctx, cancel := within(ctx, limit)
	defer cancel()
	return p.adb.Shell(ctx, p.serial, command)
}

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fault.New(fault.Device, "The phone did not answer within %v.", limit).
		Fix("Check that it is not frozen, and plug it in again.").Wrap(ErrSilent))
}

// said quotes what a command printed, for an error.
func said(output adb.Output) string { return safetext.Quoted(output.Text(), 200) }

// Unsteady is the fault for a phone that adb lists as ready, but that does not see a command through.
func Unsteady(err error) error {
	return fault.New(fault.Device, "The phone is listed, but %v.", err).
		Fix("Try another cable or port. The phone needs Android 7 or later.").Wrap(err)
}
