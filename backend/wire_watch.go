package backend

import (
	"sidepocket/backend/agent"
	"sidepocket/backend/builtin/watch"
	"sidepocket/backend/keychain"
)

func (a *App) wireWatches(registry *agent.Registry, secrets *keychain.Keychain, getenv func(string) string) {
	a.Watches = watch.New(watch.Options{
		DB: a.DB, Events: a.Events, Notices: a.Notices, Settings: a.Settings, Clock: a.Clock, Getenv: getenv,
		Keychain: secrets, Sessions: a.Sessions, Assistant: a.Assistant.Chat, On: registry.On,
	})
}
