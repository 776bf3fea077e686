// Package backend opens the data folder, builds core and the features on it, and starts and closes them. The fronts work on its App.
package backend

import (
	"context"
	"errors"
	"slices"

	"sidepocket/backend/base/clock"
)

// Version is the app's version.
const Version = "0.2.0"

// Options is where an App lives.
type Options struct {
	// DataDir must exist, and be owned by this process.
	DataDir string
	Clock   clock.Clock
	Getenv  func(string) string
}

// App is the typed services that every front calls, and the event stream that they follow.
type App struct {
	*Core
	*Features
}

// Open starts no work, and touches neither the keychain nor the network.
func Open(ctx context.Context, options Options) (*App, error) {
	core, err := openCore(ctx, options)
	if err != nil {
		return nil, err
	}
	features, err := newFeatures(core)
	app := &App{core, features}
	if err != nil {
		return nil, errors.Join(err, app.Close())
	}
	for _, module := range app.Registry.Modules() {
		if module.Open != nil {
			module.Open(ctx)
		}
	}
	return app, nil
}

// Start begins what only the open app does by itself, such as firing schedules and recovering work.
func (a *App) Start(ctx context.Context) error {
	a.Models.Start()
	for _, module := range a.Registry.Modules() {
		if module.Start != nil {
			module.Start()
		}
	}
	return a.Runner.AutoRecover(ctx)
}

// Close stops new work, suspends the runs, and closes the modules, the last first, and the database.
func (a *App) Close() error {
	modules := a.Registry.Modules()
	for _, module := range slices.Backward(modules) {
		if module.Stop != nil {
			module.Stop()
		}
	}
	a.Runner.Close()
	for _, module := range slices.Backward(modules) {
		if module.Close != nil {
			module.Close()
		}
	}
	a.Models.Close()
	return errors.Join(a.DB.Close(), a.logFile.Close())
}
