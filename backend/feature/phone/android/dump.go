package android

import (
	"context"
	"errors"
	"strings"
	"time"

	"sidepocket/backend/feature/phone/screen"
)

const (
	dumpFile = "/data/local/tmp/sidepocket-ui.xml"
	// dumpCommand removes the file first, because a failed dump exits with 0 and leaves an old file in place.
	dumpCommand = "rm -f " + dumpFile + "; uiautomator dump " + dumpFile + "; cat " + dumpFile + "; rm -f " + dumpFile

	// A window that is just opening has no root for a moment.
	nullRootTries = 3
	nullRootPause = 300 * time.Millisecond

	// Another program's dump is over within a few seconds, unless that program stays.
	takenPause = 1500 * time.Millisecond
	dumpTaken  = "another program, such as Appium, is reading the elements, and Android allows only one"

	firstRest, longestRest = 3, 12
)

// dump is a tree, or the reason that there is none.
type dump struct {
	tree    *screen.Tree
	problem string
	// costly marks a failure that takes long, and is likely to come again on the same app.
	costly  bool
	skipped bool
}

// treeRest spares the next few steps in an app the wait for a dump that just failed there.
type treeRest struct {
	app, problem string
	left, length int
}

func (r *treeRest) record(d dump, app string) {
	switch {
	case d.skipped:
		r.left--
	case d.costly:
		length := min(max(2*r.length, firstRest), longestRest)
		*r = treeRest{app: app, problem: d.problem, left: length, length: length}
	default:
		*r = treeRest{}
	}
}

func (p *Phone) dumpUnlessResting(ctx context.Context) (dump, error) {
	if p.rest.left > 0 {
		if state, err := p.readState(ctx); err != nil || state.App == p.rest.app {
			return dump{problem: p.rest.problem, skipped: true}, err
		}
	}
	for try := 1; ; try++ {
		output, err := p.Shell(ctx, dumpCommand, p.dumpLimit)
		if errors.Is(err, ErrSilent) {
			return dump{problem: "reading the elements took too long", costly: true}, nil
		}
		if err != nil {
			return dump{}, err
		}
		tree, err := screen.ParseTree(output.Stdout)
		pause := nullRootPause
		switch text := output.Text(); {
		case err == nil:
			return dump{tree: tree}, nil
		case !errors.Is(err, screen.ErrNoTree):
			return dump{problem: "the list of elements was damaged or too large"}, nil
		case strings.Contains(text, "could not get idle state"):
			return dump{problem: "the screen never holds still for its elements to be read", costly: true}, nil
		case strings.Contains(text, "Killed") || strings.Contains(text, "already registered") || strings.Contains(text, "dumped to"):
			// After "dumped to", the file was removed by another Sidepocket's command.
			if pause = takenPause; try == nullRootTries {
				return dump{problem: dumpTaken, costly: true}, nil
			}
		case !strings.Contains(text, "null root node"):
			return dump{problem: "the phone could not read the elements (" + said(output) + ")", costly: true}, nil
		case try == nullRootTries:
			return dump{problem: "the phone found no window to read"}, nil
		}
		if err := p.clock.Sleep(ctx, pause); err != nil {
			return dump{}, err
		}
	}
}
