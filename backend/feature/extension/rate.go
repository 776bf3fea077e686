package extension

import (
	"sync"
	"time"

	"sidepocket/backend/base/safetext"
)

// What one version may send in a second.
const mostEvents, mostNotices, mostLogLines = 100, 20, 100

const maxLogLine = 4 << 10

// rate counts what happens within one second.
type rate struct {
	mu     sync.Mutex
	second int64
	count  int
}

func (r *rate) allows(now time.Time, most int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Unix() != r.second {
		r.second, r.count = now.Unix(), 0
	}
	r.count++
	return r.count <= most
}

func (v *version) log(level, text string) {
	if v.lines.allows(v.service.Clock.Now(), mostLogLines) {
		v.service.Log.Info("extension", "module", v.name, "severity", level, "text", safetext.Middle(v.service.hideAll(text), maxLogLine))
	}
}

// logOnce is for a mistake that a module is likely to repeat.
func (v *version) logOnce(text string) {
	if _, told := v.logged.LoadOrStore(text, true); !told {
		v.log("warn", text)
	}
}
