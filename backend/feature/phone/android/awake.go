package android

import (
	"context"
	"regexp"
)

// screenReaders matches the accessibility services without which their users cannot work the phone.
var screenReaders = regexp.MustCompile(`(?i)talkback|talkman|screenreader|braille|switchaccess|voiceaccess`)

// Nudge restarts the screen's timeout, and wakes no screen that is off. Android counts a key as activity only when it
// passes it on to the app, which it never does with WAKEUP. This key means nothing to an app.
func (p *Phone) Nudge(ctx context.Context) error { return p.Press(ctx, "UNKNOWN") }

// HasScreenReader reports whether TalkBack or its like is on. Android suspends these for the length of each dump.
func (p *Phone) HasScreenReader(ctx context.Context) (bool, error) {
	output, err := p.run(ctx, "settings get secure enabled_accessibility_services")
	return screenReaders.Match(output.Stdout), err
}
