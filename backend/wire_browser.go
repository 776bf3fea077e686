package backend

import (
	"sidepocket/backend/builtin/browser"
)

func (a *App) wireBrowsers(_ func(string) string) {
	a.Browsers = &browser.Service{}
}
