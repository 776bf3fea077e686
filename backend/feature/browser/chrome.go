package browser

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/chromedp"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

// switches keep the browser from calling home, from the keyring and from filling the disk.
const switches = `headless no-first-run no-default-browser-check enable-automation mute-audio deny-permission-prompts
	disable-background-networking disable-component-update disable-sync disable-default-apps disable-extensions
	disable-component-extensions-with-background-pages disable-domain-reliability disable-client-side-phishing-detection
	disable-breakpad metrics-recording-only no-pings disable-search-engine-choice-screen
	password-store=basic use-mock-keychain disk-cache-size=16777216 disable-gpu-shader-disk-cache
	disable-background-timer-throttling disable-backgrounding-occluded-windows disable-renderer-backgrounding
	disable-hang-monitor disable-smooth-scrolling force-color-profile=srgb
	disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,HttpsUpgrades,` +
	// Without these, every page is reached by a request that guard sees.
	"Prerender2,BackForwardCache," +
	// A toolbar that nobody sees would take most of the time to start.
	"WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI"

// chrome is one running browser.
type chrome struct {
	// life ends with the reason that the browser is to end. gone closes when its process has.
	life   context.Context
	retire context.CancelCauseFunc
	gone   chan struct{}

	// root is chromedp's context for the browser, and kill ends its process.
	root    context.Context
	kill    func()
	browser *chromedp.Browser

	lastRef *atomic.Int64
	changed func()
	held    func() bool
	// console, news and the failures of downloads wait for the model to read them.
	console, news, failures journal
	// files is the folder of its downloads and uploads, which end with it.
	files     string
	downloads downloads

	// closing holds the ids of the tabs that have been told to close. The browser lists them a little longer.
	closing sync.Map
	// arranging is a lock that Stop can leave. It is held while tabs are attached or dropped.
	arranging chan struct{}

	mu sync.Mutex // guards what follows
	// tabs has the one in front last.
	tabs          []*tab
	access        access
	width, height int64
	// personal holds the numbers of the private sites that only the person has opened.
	personal map[string][]netip.Addr
	// lost is the page that the browser before this one was on.
	lost string
	// picture is the latest that the panel was given, and remark what it shows under it.
	picture []byte
	remark  string
}

func newChrome(lastRef *atomic.Int64, changed func(), held func() bool) *chrome {
	c := &chrome{gone: make(chan struct{}), arranging: make(chan struct{}, 1), lastRef: lastRef, changed: changed, held: held, width: 1024, height: 768}
	c.personal = map[string][]netip.Addr{}
	c.life, c.retire = context.WithCancelCause(context.Background())
	return c
}

func (c *chrome) running() bool { return c != nil && c.life.Err() == nil }

// succeed takes over from a browser that has ended. Its page is not opened again unasked, since a visit may do something.
func (c *chrome) succeed(old *chrome) {
	c.lost = old.lastAddress()
	c.width, c.height = old.size()
	c.news.add(note{page: blank, advice: context.Cause(old.life).Error() + " It was started again on an empty page; reload opens the page that it was on."})
}

// lastAddress is the page in front, or while that is empty, the one that was lost.
func (c *chrome) lastAddress() string {
	address := c.front().status().address
	c.mu.Lock()
	defer c.mu.Unlock()
	if address == blank && c.lost != "" {
		return c.lost
	}
	return address
}

func (c *chrome) size() (width, height int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.width, c.height
}

// start runs the program on a pipe. No port is opened, and the browser ends when the pipe does, however the app ends.
func (c *chrome) start(ctx context.Context, program, profile string, env []string) error {
	c.files = filepath.Join(profile, "Transfers")
	if err := errors.Join(os.RemoveAll(c.files), prepareProfile(profile), os.MkdirAll(c.files, 0o700)); err != nil {
		return fault.New(fault.Storage, "The browser's profile cannot be made: %v.", err).Fix("Check that the data folder can be written.")
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.UserDataDir(profile), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Crash reports would otherwise go into the person's own profile.
		chromedp.NoInheritEnv, chromedp.Env(append(env, "BREAKPAD_DUMP_LOCATION="+filepath.Join(profile, "Crashes"))...),
	}
	for _, each := range strings.Fields(switches) {
		if name, value, valued := strings.Cut(each, "="); valued {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	process, end := context.WithCancel(context.Background())
	allocator, await := chromedp.NewExecAllocator(process, options...)
	first := newTab(c)
	// chromedp would print what it does not know of a newer browser.
	c.root, _ = chromedp.NewContext(allocator, chromedp.WithListener(first.onEvent), chromedp.WithLogf(func(string, ...any) {}))
	c.kill = func() {
		end()
		await()
		unlockProfile(profile)
		_ = os.RemoveAll(c.files) // The next start tries again.
	}
	context.AfterFunc(c.root, func() { c.retire(errCrashed) })

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	keep := context.AfterFunc(ctx, end)
	err := c.connect(ctx, first)
	if keep() && err == nil {
		return nil
	}
	c.kill()
	if errors.Is(ctx.Err(), context.Canceled) {
		return context.Cause(ctx)
	}
	return startFailure(program, errors.Join(err, ctx.Err()).Error())
}

// startFailure explains what a browser printed instead of starting. Its own advice on a missing sandbox is to go without.
func startFailure(program, output string) error {
	if strings.Contains(output, "No usable sandbox") || strings.Contains(output, "SUID sandbox helper") {
		return fault.New(fault.Failed, "The browser %s did not start, because this system does not let it set up its sandbox.", program).
			Fix("On Debian, install chromium-sandbox. Elsewhere, install Chrome, Brave or Edge from its maker's package, and put its path in PI_POCKET_BROWSER.")
	}
	return fault.New(fault.Failed, "The browser %s did not start: %s", program, safetext.Line(safetext.Middle(output, 600), 700)).
		Fix("Check that it runs, or put the path of another Chromium, Chrome, Brave or Edge in PI_POCKET_BROWSER.")
}

func (c *chrome) connect(ctx context.Context, first *tab) error {
	if err := chromedp.Do(c.root); err != nil {
		return err
	}
	c.browser, c.tabs = chromedp.FromContext(c.root).Browser, []*tab{first}
	return errors.Join(c.acceptDownloads(ctx), first.prepare(ctx, c.root), c.guard(ctx))
}

// shutDown gives the browser a moment to save its cookies, and then kills it.
func (c *chrome) shutDown() {
	defer close(c.gone)
	if c.root.Err() == nil {
		ctx, cancel := context.WithTimeout(c.root, 3*time.Second)
		defer cancel()
		_ = chromedp.Cancel(ctx) // It is killed in any case.
	}
	c.kill()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.picture = nil
}

// tell notes something that happened on a page, for the model and for the panel.
func (c *chrome) tell(happened note) {
	c.news.add(happened)
	c.setRemark(happened.text)
}

func (c *chrome) setRemark(text string) {
	c.mu.Lock()
	was := c.remark
	c.remark = text
	c.mu.Unlock()
	if was != text {
		c.changed()
	}
}
