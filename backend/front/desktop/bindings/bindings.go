// Package bindings is what the webview may call: one small service per area, with no logic of its own.
// The TypeScript in frontend/src/api/wailsjs is generated from it by `make bindings`.
package bindings

import (
	"context"
	"encoding/json"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
)

// Shell is the native side of the window.
type Shell interface {
	// PickFile, PickFolder and PickSaveFile return "" when the person cancels.
	PickFile() (string, error)
	PickFolder(start string) (string, error)
	PickSaveFile(name string) (string, error)
	// OpenLink opens an http or https address in the system browser, and refuses any other.
	OpenLink(address string) error
	// OpenWith starts a program that shows a file.
	OpenWith(command []string) error
	SetFocused(focused bool)
	// Ready shows the window, and returns where it was asked to go before the page could listen.
	Ready() Destination
	Quit()
}

// Destination is a place in the window, and the event that sends the window there.
type Destination struct {
	// Screen is "session", "new", "search", "keys" or a screen of the menu, such as "providers"; "" stays put.
	Screen  string `json:"screen"`
	Session int64  `json:"session"`
}

// EventName implements event.Event.
func (Destination) EventName() string { return "navigate" }

// Failure is how a rejected call looks to the page.
type Failure struct {
	Kind    fault.Kind `json:"kind"`
	Message string     `json:"message"`
}

// ErrorFormatter turns an error into a Failure in JSON. It must be a string: Wails' runtime passes it to
// `new Error`, which would reduce an object to "[object Object]".
func ErrorFormatter(app *backend.App) func(error) any {
	return func(err error) any {
		err = app.DB.Explain(err)
		encoded, _ := json.Marshal(Failure{Kind: fault.KindOf(err), Message: err.Error()}) // Two strings.
		return string(encoded)
	}
}

// Deps is what every service works on. ctx ends when the window closes.
type Deps struct {
	ctx   context.Context
	app   *backend.App
	shell Shell
}

// NewDeps bundles the services' dependencies.
func NewDeps(ctx context.Context, app *backend.App, shell Shell) Deps {
	return Deps{ctx: ctx, app: app, shell: shell}
}
