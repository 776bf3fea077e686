package testphone

import (
	"context"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"sidepocket/backend/testkit"
)

// Model is the name that the phone gives for itself.
const Model = "Test Phone"

// Fault is a way in which real phones misbehave.
type Fault string

// The faults.
const (
	DumpNeverIdle  Fault = "the dump cannot get an idle state"
	DumpHangs      Fault = "the dump hangs"
	DumpKilled     Fault = "the dump is killed"
	DumpNullRoot   Fault = "the dump finds no root"
	DumpStackTrace Fault = "a stack trace precedes the dump"
	DumpEmpty      Fault = "the dump has no nodes"
	CaptureFails   Fault = "the screenshot fails"
	BlackFrame     Fault = "the app blocks screenshots"
	Foldable       Fault = "the default display is dark"
	Landscape      Fault = "the phone is on its side"
	OverrideSize   Fault = "touches and frames differ in size"
	// StaleFrame shows the screen before the last input in the first screenshot after it.
	StaleFrame      Fault = "the screen changes late"
	Animating       Fault = "the screen never rests"
	DropsCharacters Fault = "typing loses the second character"
	InputBlocked    Fault = "adb may not inject events"
	NoActivity      Fault = "dumpsys names no resumed activity"
	AppsRefused     Fault = "the package manager refuses to list"
	// DropAfterInput unplugs the phone after an input has had its effect, and before it is acknowledged.
	DropAfterInput Fault = "the cable is pulled during an input"
	// KeyboardStartsLate keeps ADBKeyboard deaf for that many looks at its receiver.
	KeyboardStartsLate Fault = "ADBKeyboard is slow to start"
	SIMLocked          Fault = "the lock screen asks for the SIM's PIN"
	StorageFull        Fault = "no file fits"
	ScrcpyCrashes      Fault = "the server of scrcpy ends at once"
	ClipboardRefused   Fault = "the clipboard cannot be set"
	PreviewStays       Fault = "nothing closes the clipboard's preview"
	SamsungPower       Fault = "dumpsys power has Samsung's name for the wakefulness"
	ComposeLock        Fault = "the lock screen is the one written in Compose"
	NoHints            Fault = "the dump names no hints, as before Android 15"
	NoInsets           Fault = "dumpsys names no insets, as before Android 11"
	TalkBack           Fault = "TalkBack is on"
	InstallRestricted  Fault = "installing over USB is turned off"
	// Emulator makes the phone's properties say that it is one.
	Emulator Fault = "the phone is an emulator"
)

// Latency is how long each of Android's commands takes.
type Latency struct {
	Dump, Screenshot, Dumpsys, Input time.Duration
}

// Phone is the simulated phone. Its methods are safe for concurrent use.
type Phone struct {
	// Serial is also the address at which the phone listens.
	Serial string

	server  *Server
	scratch string
	running sync.WaitGroup

	mu      sync.Mutex // guards the fields below
	state   state
	latency Latency
	now     func() time.Time
	// faults holds how many more times each strikes; a negative count never runs out.
	faults   map[Fault]int
	files    map[string]string
	commands []string
	inputs   []string
	// before is the screen as it was before the last input.
	before  scene
	painter painter
	// captured takes the place of the screen when it is set.
	captured struct {
		dump, png string
		apps      int
	}
	scrcpy *scrcpy
	// dumping is true while a dump runs.
	dumping bool
	// around is called before and after each dump reads the screen.
	around [2]func()
	// link is the adb server's connection, and answer is the state that the phone lets it reach.
	link   *link
	answer string
}

// Plug connects a new phone, which shows its launcher.
func (s *Server) Plug(t testing.TB) *Phone {
	t.Helper()
	p := s.NewPhone(t)
	p.Replug(t)
	return p
}

// PlugUnauthorized connects a phone on which nobody has tapped Allow.
func (s *Server) PlugUnauthorized(t testing.TB) *Phone {
	t.Helper()
	p := s.NewPhone(t)
	p.attach(t, "unauthorized")
	return p
}

// NewPhone makes a phone that listens at its Serial, and that the server has not been told of.
func (s *Server) NewPhone(t testing.TB) *Phone {
	t.Helper()
	listener := listen(t)
	p := &Phone{
		Serial: listener.Addr().String(), server: s, scratch: newScratch(t), state: newState(), now: time.Now, answer: "device",
		faults: map[Fault]int{}, files: map[string]string{}, painter: newPainter(t), around: [2]func(){func() {}, func() {}},
	}
	// Not the test's context: that ends before the cleanups of an app that is still using the phone.
	ctx, cancel := context.WithCancel(context.Background())
	p.running.Go(func() { p.accept(ctx, listener) })
	t.Cleanup(func() {
		_, _ = s.ask("host:disconnect:" + p.Serial) // Or the server would keep dialling a port that is no longer ours.
		cancel()
		testkit.Check(t, listener.Close())
		p.running.Wait()
	})
	return p
}

func (p *Phone) accept(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		l := &link{phone: p, conn: conn, streams: map[uint32]*stream{}}
		p.locked(func() { p.link, l.answer = l, p.answer })
		p.running.Go(func() { l.serve(ctx) })
	}
}

// Unplug takes the phone off adb's list. It keeps its state.
func (p *Phone) Unplug(t testing.TB) {
	t.Helper()
	testkit.Must(p.server.ask("host:disconnect:" + p.Serial))(t)
	p.server.await(t, p.Serial, "")
}

// Replug connects a phone that is not on adb's list.
func (p *Phone) Replug(t testing.TB) {
	t.Helper()
	p.attach(t, "device")
}

func (p *Phone) attach(t testing.TB, state string) {
	t.Helper()
	p.server.await(t, p.Serial, "")
	p.locked(func() { p.answer = state })
	testkit.Must(p.server.ask("host:connect:" + p.Serial))(t)
	p.server.await(t, p.Serial, state)
}

// GoOffline makes the phone fall silent, while adb still lists it.
func (p *Phone) GoOffline(t testing.TB) {
	t.Helper()
	p.locked(func() {
		p.answer = "offline"
		p.link.close()
	})
	p.server.await(t, p.Serial, "offline")
}

// Fail turns a fault on.
func (p *Phone) Fail(fault Fault) { p.FailTimes(fault, -1) }

// FailTimes lets a fault strike that many times; 0 turns it off.
func (p *Phone) FailTimes(fault Fault, times int) { p.locked(func() { p.faults[fault] = times }) }

// strikes reports whether a fault is on, and counts this use. The caller holds mu.
func (p *Phone) strikes(fault Fault) bool {
	times := p.faults[fault]
	if times > 0 {
		p.faults[fault]--
	}
	return times != 0
}

// SetLatency slows the phone down.
func (p *Phone) SetLatency(latency Latency) { p.locked(func() { p.latency = latency }) }

// AroundDump calls before and after on either side of the moment at which each dump reads the screen.
// The dump waits for them, while the phone goes on with other commands.
func (p *Phone) AroundDump(before, after func()) {
	p.locked(func() { p.around = [2]func(){before, after} })
}

// Sleep turns the screen off.
func (p *Phone) Sleep() { p.locked(p.state.sleep) }

// Show makes the phone give a real phone's dump and screenshot, whatever is done to it. png may be empty.
func (p *Phone) Show(dump, png []byte) {
	p.locked(func() { p.captured.dump, p.captured.png = string(dump), string(png) })
}

// Crowd lists that many more apps, as a phone in real use does. They cannot be opened.
func (p *Phone) Crowd(apps int) { p.locked(func() { p.captured.apps = apps }) }

// Open brings an app to the front, as a person would.
func (p *Phone) Open(app string) { p.locked(func() { p.state.open(app) }) }

// App is the package in the foreground.
func (p *Phone) App() string { return read(p, func() string { return p.state.app }) }

// Switch is the state of a switch in Settings. Wi-Fi, Bluetooth, Airplane mode and the rest all start off.
func (p *Phone) Switch(name string) bool { return read(p, func() bool { return p.state.on[name] }) }

// SwitchesOn lists the switches in Settings that are on.
func (p *Phone) SwitchesOn() []string {
	return slices.DeleteFunc(switches(), func(name string) bool { return !p.Switch(name) })
}

// Field is the text in a field: Title or Body in Notes, Email or Code in Bank.
func (p *Phone) Field(name string) string {
	return read(p, func() string { return p.state.text[name] })
}

// Notes lists the saved notes.
func (p *Phone) Notes() []Note { return read(p, func() []Note { return slices.Clone(p.state.notes) }) }

// SignedIn reports whether Bank has been given an email address and SignInCode.
func (p *Phone) SignedIn() bool { return read(p, func() bool { return p.state.signedIn }) }

// Permission is the answer to Camera's permission dialog: "", "allowed" or "denied".
func (p *Phone) Permission() string { return read(p, func() string { return p.state.permission }) }

// Inputs lists the arguments of each `input` command that had its effect, such as "tap 360 280".
func (p *Phone) Inputs() []string { return read(p, func() []string { return slices.Clone(p.inputs) }) }

// Commands lists every Android command that has begun, with its arguments.
func (p *Phone) Commands() []string {
	return read(p, func() []string { return slices.Clone(p.commands) })
}

func (p *Phone) locked(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	work()
}

func read[T any](p *Phone, get func() T) (value T) {
	p.locked(func() { value = get() })
	return value
}

// Forget empties Inputs, Commands and the pictures drawn so far, for a test that measures its own memory.
func (p *Phone) Forget() {
	p.locked(func() { p.inputs, p.commands = nil, nil })
	drawn.Clear()
}
