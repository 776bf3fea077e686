package backend

import (
	"path/filepath"

	"sidepocket/backend/builtin/browser"
)

func (a *App) wireBrowsers(getenv func(string) string) {
	a.Browsers = browser.New(browser.Options{
		DB: a.DB, Events: a.Events, Log: a.Log, Clock: a.Clock, Sessions: a.Sessions, Getenv: getenv,
		Dir: filepath.Join(a.DataDir, "browsers"), Hidden: a.Models.SecretVariables,
	})
}
