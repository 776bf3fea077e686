// Windowless is the program without its window. Loading WebKit's libraries is most of what a command costs,
// and the tests run hundreds.
package main

import (
	"context"
	"errors"
	"os"

	"sidepocket/backend"
	"sidepocket/backend/front/launch"
)

var errNoWindow = errors.New("this build has no window: the test must call UseWholeProgram")

type noWindow struct{}

func (noWindow) Check() error { return errNoWindow }

func (noWindow) Run(context.Context, *backend.App, <-chan struct{}) error { return errNoWindow }

func (noWindow) ShowError(error) {}

func main() { os.Exit(launch.Main(os.Args[1:], noWindow{})) }
