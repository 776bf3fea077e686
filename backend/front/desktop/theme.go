package desktop

import (
	"sidepocket/backend/base/event"
	"sidepocket/backend/base/setting"
)

func (s *Shell) followTheme(e event.Event) {
	if changed, ok := e.(setting.Changed); ok && changed.Key == "theme" {
		s.applyTheme()
	}
}

// applyTheme colours the title and menu bars, which the system draws.
func (s *Shell) applyTheme() {
	stored, _ := s.app.Settings.Get("theme") // Core defines it.
	theme, _ := stored.(string)
	setFrameTheme(s.window(), theme)
}
