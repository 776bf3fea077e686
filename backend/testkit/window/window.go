package window

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sidepocket/backend/testkit"
)

//go:embed locate.js
var locateScript string

//go:embed click.js
var clickScript string

// settle waits for a frame and for the effects that follow it, as a person does who has to see a thing before acting.
// A hidden page has no frames.
const settle = `await new Promise(done => {
	if (document.hidden) return done();
	requestAnimationFrame(() => setTimeout(done));
	setTimeout(done, 250);
})`

// poll asks for a while within the page, which costs less than a request and a frame each time. A hidden page's timers are slow.
const poll = `await (async () => {
	for (let pause = 10; !(%s); pause += 5) {
		if (document.hidden || pause > 100) return false;
		await new Promise(done => setTimeout(done, pause));
	}
	%s;
	return true;
})()`

// doubleClickTime is a little over GTK's.
const doubleClickTime = 450 * time.Millisecond

// Window is the running app.
type Window struct {
	desk      *Desktop
	t         testing.TB
	cmd       *exec.Cmd
	ended     chan struct{}
	inspector *inspector
	// id is the X window's.
	id string
	// typed is true while keys may still be on their way to the page.
	typed bool
	// clicked and clickedAt are the place and time of the last click.
	clicked   point
	clickedAt time.Time
}

// ListenForInspector makes the next process that opens a window serve WebKit's inspector, and returns its address.
func (d *Desktop) ListenForInspector() string {
	address := "127.0.0.1:" + testkit.FreePort(d.t)
	d.Setenv("WEBKIT_INSPECTOR_HTTP_SERVER=" + address)
	if _, isTest := d.t.(*testing.T); isTest {
		d.Setenv("JSC_useDFGJIT=0") // A test ends before optimised code has paid for itself.
	}
	return address
}

// Open starts the app, as a double-click would, and returns when its window shows.
func (d *Desktop) Open() *Window { return d.OpenAt(d.ListenForInspector()) }

// OpenAt is Open for a process, perhaps an earlier one, whose inspector is at address.
func (d *Desktop) OpenAt(address string) *Window {
	d.t.Helper()
	w := d.Start(d.Command())
	w.Attach(address)
	return w
}

// Start starts a program that opens a window, and waits for nothing.
func (d *Desktop) Start(cmd *exec.Cmd) *Window {
	t := d.t
	t.Helper()
	w := &Window{desk: d, t: t, cmd: cmd, ended: make(chan struct{})}
	log := testkit.Must(os.Create(filepath.Join(t.TempDir(), "output")))(t)
	// A group of its own, so that WebKit's processes can be ended with it.
	w.cmd.Stdout, w.cmd.Stderr, w.cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	testkit.Check(t, w.cmd.Start())
	go func() {
		defer close(w.ended)
		_ = w.cmd.Wait() // Tests read ProcessState.
	}()
	t.Cleanup(func() {
		if t.Failed() {
			w.describeFailure(log.Name())
		}
		w.Kill()
		_ = log.Close()
	})
	return w
}

// Attach returns when the window shows and its page can be read, through the inspector at address.
func (w *Window) Attach(address string) {
	w.t.Helper()
	testkit.Eventually(w.t, "the inspector", func() bool {
		w.inspector, _ = connect(address) // It fails until the page is there.
		return w.inspector != nil
	})
	// Wails starts with a blank page, in a window that shows for a moment.
	w.awaitPage("location.protocol === 'wails:'")
	testkit.Eventually(w.t, "the window to show", w.Visible)
}

func (w *Window) describeFailure(logPath string) {
	output, _ := os.ReadFile(logPath)
	w.t.Logf("the app printed:\n%s", output)
	w.desk.Screenshot("failed-" + w.t.Name())
	if w.inspector != nil {
		text, _ := w.inspector.evaluate("document.body.innerText")
		w.t.Logf("the window read: %s", text)
	}
}

// Visible reports whether the window is on the screen.
func (w *Window) Visible() bool {
	found, err := w.desk.tool("xdotool", "search", "--onlyvisible", "--name", "^Sidepocket$")
	if err == nil {
		w.id, _, _ = strings.Cut(found, "\n")
	}
	return err == nil
}

// Running reports whether the process that Open started is still there.
func (w *Window) Running() bool {
	select {
	case <-w.ended:
		return false
	default:
		return true
	}
}

// Close presses the window's close button.
func (w *Window) Close() { w.Press("alt+F4") }

// Quit quits from the menu bar, and waits for the app to let go of its data folder.
func (w *Window) Quit() {
	w.t.Helper()
	w.Press("ctrl+q")
	testkit.Eventually(w.t, "the app to quit", func() bool { return !w.Running() && w.desk.Free() })
	if status := w.cmd.ProcessState.ExitCode(); status != 0 {
		w.t.Fatalf("the app quit with status %d", status)
	}
	w.Kill()
}

// Kill ends the app with SIGKILL.
func (w *Window) Kill() {
	if w.inspector != nil {
		_ = w.inspector.conn.Close()
		w.inspector = nil
	}
	if w.cmd != nil {
		_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL) // It may have ended.
		<-w.ended
		w.cmd = nil
	}
}

// Eval returns the value of a JavaScript expression, which may await.
func Eval[T any](w *Window, expression string) (value T) {
	w.t.Helper()
	testkit.Check(w.t, json.Unmarshal(testkit.Must(w.inspector.evaluate(expression))(w.t), &value))
	return value
}

// Reload loads the page again, and runs a script before any of the page's own.
func (w *Window) Reload(script string) {
	w.t.Helper()
	testkit.Must(w.inspector.call("Page.enable", map[string]any{}))(w.t)
	testkit.Must(w.inspector.call("Page.setBootstrapScript", map[string]any{"source": script + "\n;window.reloaded = true"}))(w.t)
	Eval[any](w, "window.reloaded = false")
	testkit.Must(w.inspector.call("Page.reload", map[string]any{}))(w.t)
	w.awaitPage("window.reloaded")
}

// awaitPage returns when a page has loaded in which the expression is true.
func (w *Window) awaitPage(expression string) {
	w.t.Helper()
	w.inspector.page = ""
	testkit.Eventually(w.t, "the page to load", func() bool {
		// Not evaluate, whose promise would go with the old page.
		loaded, _ := w.inspector.call("Runtime.evaluate", map[string]any{"expression": expression + " && document.readyState === 'complete'"})
		return string(loaded.Result.Value) == "true"
	})
}

// Wait returns when a JavaScript expression is truthy.
func (w *Window) Wait(expression string) {
	w.t.Helper()
	testkit.Eventually(w.t, expression, func() bool { return Eval[bool](w, fmt.Sprintf(poll, expression, settle)) })
}

// Text is all the text that the page shows.
func (w *Window) Text() string { return Eval[string](w, "document.body.innerText") }

// WaitText returns when the page shows text.
func (w *Window) WaitText(text string) {
	w.t.Helper()
	w.Wait("document.body.innerText.includes(" + quote(text) + ")")
}

// WaitGone returns when the page no longer shows text.
func (w *Window) WaitGone(text string) {
	w.t.Helper()
	w.Wait("!document.body.innerText.includes(" + quote(text) + ")")
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Text always encodes.
	return string(quoted)
}

// Hover moves the pointer to the control with this label, text or placeholder, or to "css=SELECTOR".
// It waits until the control is enabled, uncovered and at rest.
func (w *Window) Hover(target string) {
	w.t.Helper()
	w.aim(target)
}

type point struct{ X, Y, PageHeight int }

func (w *Window) aim(target string) point {
	w.t.Helper()
	var last *point
	testkit.Eventually(w.t, "a control "+quote(target), func() bool {
		now := Eval[*point](w, settle+", ("+locateScript+")("+quote(target)+")")
		atRest := now != nil && last != nil && *now == *last
		if last = now; now != nil && !atRest {
			// The menu bar lies above the page.
			_, height := w.Size()
			w.desk.xdotool("mousemove", "--window", w.id, strconv.Itoa(now.X), strconv.Itoa(now.Y+height-now.PageHeight))
		}
		return atRest
	})
	return *last
}

// Click clicks what Hover finds, and returns when the page has had the click.
func (w *Window) Click(target string) {
	w.t.Helper()
	w.awaitKeys()
	testkit.Eventually(w.t, "a click on "+quote(target), func() bool {
		aimed := w.aim(target)
		Eval[any](w, fmt.Sprintf("(%s)(() => (%s)(%s), {x: %d, y: %d})", clickScript, locateScript, quote(target), aimed.X, aimed.Y))
		// Two clicks in one place must not count as a double click, whose second half the page may ignore.
		if image.Pt(aimed.X-w.clicked.X, aimed.Y-w.clicked.Y).In(image.Rect(-8, -8, 8, 8)) {
			time.Sleep(doubleClickTime - time.Since(w.clickedAt))
		}
		w.desk.xdotool("click", "--delay", "0", "1")
		w.clicked, w.clickedAt = aimed, time.Now()
		w.Wait("window.clicked")
		hit := Eval[string](w, "window.clicked") == "hit"
		if !hit {
			w.t.Logf("%s moved before the click", target)
		}
		return hit
	})
}

// DoubleClick double-clicks what Hover finds, and returns when the page has had both halves.
func (w *Window) DoubleClick(target string) {
	w.t.Helper()
	w.awaitKeys()
	w.clicked = w.aim(target)
	time.Sleep(doubleClickTime - time.Since(w.clickedAt))
	Eval[any](w, "window.releases = 0, window.onpointerup = () => window.releases++, null")
	w.desk.xdotool("click", "--repeat", "2", "--delay", "150", "1")
	w.clickedAt = time.Now().Add(doubleClickTime) // GTK waits twice as long for a third click.
	w.Wait("window.releases === 2")
}

// Type types on the keyboard.
func (w *Window) Type(text string) {
	w.typed = true
	w.desk.xdotool("type", "--delay", "4", "--", text)
}

// Dictate puts text into the field that has the focus as one edit, as an input method does. A key costs the page as much as that.
func (w *Window) Dictate(text string) {
	w.t.Helper()
	w.awaitKeys()
	if !Eval[bool](w, "document.execCommand('insertText', false, "+quote(text)+")") {
		w.t.Fatalf("no field took %q", text)
	}
}

// Press presses keys by xdotool's names, such as "Return" or "ctrl+k".
func (w *Window) Press(keys ...string) {
	w.typed = true
	w.desk.xdotool(append([]string{"key"}, keys...)...)
}

// awaitKeys returns when the page has had every key. WebKit queues keys apart from clicks, so a click could overtake them.
// Keys keep their order, so it sends one more, which nothing else gets to see.
func (w *Window) awaitKeys() {
	w.t.Helper()
	if !w.typed {
		return
	}
	w.typed = false
	Eval[any](w, `window.paused = false, window.watchesPause ??= ['keydown', 'keyup'].map(type => addEventListener(type, event => {
		if (event.key !== 'Pause') return;
		event.stopImmediatePropagation();
		event.preventDefault();
		window.paused = type === 'keyup';
	}, true)), null`)
	w.desk.xdotool("key", "Pause")
	w.Wait("window.paused || !document.hasFocus()")
}

// Size is the window's, with its menu bar.
func (w *Window) Size() (width, height int) {
	w.t.Helper()
	_, size, _ := strings.Cut(w.desk.xdotool("getwindowgeometry", w.id), "Geometry: ")
	testkit.Must(fmt.Sscanf(size, "%dx%d", &width, &height))(w.t)
	return width, height
}

// Resize sets the window's size.
func (w *Window) Resize(width, height int) {
	w.t.Helper()
	w.desk.xdotool("windowsize", w.id, strconv.Itoa(width), strconv.Itoa(height))
	w.Wait(fmt.Sprintf("innerWidth === %d", width))
}

// Screenshot saves the window as name.png, once its entrance animations have ended.
func (w *Window) Screenshot(name string) {
	w.t.Helper()
	if os.Getenv("SIDEPOCKET_SHOTS") == "" {
		return
	}
	w.Wait("document.getAnimations().every(a => a.playState !== 'running' || a.effect.getTiming().iterations === Infinity)")
	Eval[any](w, "await new Promise(drawn => setTimeout(drawn, 300))")
	w.desk.capture(w.id, name)
}

// FrameIsDark reports whether GTK draws the window dark, and asks the window manager for a dark title bar.
func (w *Window) FrameIsDark() bool {
	variant, err := w.desk.tool("xprop", "-id", w.id, "_GTK_THEME_VARIANT")
	return err == nil && strings.Contains(variant, `"dark"`)
}

// Minimised reports whether the window manager still lists the window, although it is off the screen.
func (w *Window) Minimised() bool {
	state, err := w.desk.tool("xprop", "-id", w.id, "WM_STATE")
	return err == nil && strings.Contains(state, "Iconic")
}
