package phone

import (
	"context"
	"sync"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/feature/phone/adb"
)

// retryPause is the wait before a broken connection to the adb server is made again.
const retryPause = time.Second

// reconnectTries is more than one, since a server that is going down still accepts a connection.
const reconnectTries = 3

// watcher is the state of following the devices.
type watcher struct {
	// background starts at the first Watch, and follows the devices each time resume wakes it.
	background event.Background
	resume     chan struct{}

	mu                sync.Mutex // guards the rest, and orders the published lists
	following, closed bool
	last              *DeviceList
}

// Watch publishes a DeviceList now and whenever it changes. If adb cannot be reached it publishes why and rests,
// until the next Watch or a Devices that finds adb.
func (s *Service) Watch() {
	s.watcher.background.Start(s.options.Events, s.onEvent, s.follow)
	s.resumeWatching()
}

// Close stops watching. The adb server stays, since other programs share it.
func (s *Service) Close() {
	w := &s.watcher
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.background.Close()
}

func (s *Service) resumeWatching() {
	w := &s.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.background.Started() && !w.following {
		w.following = true
		event.Wake(w.resume)
	}
}

func (s *Service) follow(ctx context.Context) {
	for event.Wait(ctx, s.watcher.resume) && ctx.Err() == nil {
		err := s.track(ctx, func(devices []adb.Device) bool {
			s.publish(s.describe(ctx, devices, nil), true)
			return true
		})
		s.publish(s.describe(ctx, nil, err), false)
	}
}

// track is adb's Track, carried on through restarts of the server. It gives up on a server that sends no list.
func (s *Service) track(ctx context.Context, onList func([]adb.Device) bool) error {
	for triesLeft := 0; ; triesLeft-- {
		err := s.adb.Track(ctx, func(devices []adb.Device) bool {
			triesLeft = reconnectTries
			return onList(devices)
		})
		if err == nil || triesLeft == 0 {
			return err
		}
		if err := s.options.Clock.Sleep(ctx, retryPause); err != nil {
			return err
		}
	}
}

func (s *Service) publish(list DeviceList, following bool) {
	w := &s.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last, w.following = &list, following
	if !w.closed {
		s.options.Events.Publish(s.withSettings(list))
	}
}

// onEvent shows a new default phone, whether it was chosen in the window or with `config set`.
func (s *Service) onEvent(e event.Event) {
	if changed, ok := e.(setting.Changed); ok && changed.Key == defaultPhoneKey {
		s.republish()
	}
}

// republish sends the last list again, after something has changed on this computer.
func (s *Service) republish() {
	w := &s.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.last != nil && !w.closed {
		s.options.Events.Publish(s.withSettings(*w.last))
	}
}
