package backend

import (
	"sidepocket/backend/builtin/watch"
	"sidepocket/backend/keychain"
)

func (a *App) wireWatches(_ *keychain.Keychain, _ func(string) string) {
	a.Watches = &watch.Service{}
}
