package task

import (
	"context"
	"sync"

	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/screen"
)

// maxLosses bounds the tries at a phone that adb calls ready and that drops every connection.
const maxLosses = 20

// observe reads the screen for a step, waiting for a phone that has dropped off or that a person has.
func (p *policy) observe(ctx context.Context) error {
	for losses := 1; ; losses++ {
		view, err := p.open(ctx)
		if err == nil {
			p.view, p.seenAt, p.picture = view, p.Clock.Now(), nil
			if view.Frame != nil {
				p.picture = view.Marked()
			}
		}
		if !adb.Lost(err) {
			return err
		}
		if losses == maxLosses {
			return android.Unsteady(err)
		}
		if err := p.Lease.AwaitReturn(ctx); err != nil {
			return err
		}
	}
}

// open takes the phone's turn and looks, with what a run needs once beside it.
func (p *policy) open(ctx context.Context) (*screen.View, error) {
	left := p.left
	p.left = nil
	if disturbed, err := p.Lease.AwaitTurn(ctx); err != nil || (left != nil && !disturbed) {
		return left, err
	}
	var group sync.WaitGroup
	defer group.Wait()
	phone := p.Lease.Phone()
	if p.apps == nil {
		group.Go(func() { p.readApps(ctx, phone) })
	}
	if p.view == nil {
		group.Go(func() { _ = phone.RestoreKeyboard(ctx) }) // The next task tries again.
	}
	first := p.view == nil
	view, err := p.readScreenUnlocked(ctx)
	if first && err == nil && !view.Locked {
		if set, _ := phone.RestoreClipboard(ctx); set { // Likewise.
			return p.readScreenUnlocked(ctx)
		}
	}
	return view, err
}

// readScreenUnlocked opens a lock if it can: a phone locks itself while a person takes their time to answer.
func (p *policy) readScreenUnlocked(ctx context.Context) (*screen.View, error) {
	view, err := p.readScreen(ctx)
	if err != nil || !view.Locked {
		return view, err
	}
	if opened, err := p.Lease.Unlock(ctx); err != nil || !opened {
		return view, err
	}
	return p.readScreen(ctx)
}

// readScreen reads the screen once. Nothing else in this package does, so no view escapes masking.
func (p *policy) readScreen(ctx context.Context) (*screen.View, error) {
	view, err := p.see(ctx)
	if err == nil {
		err = p.Secrets.Settle(p.setup.Session.Phone, view)
		p.adapt(view)
	}
	return view, err
}

func (p *policy) adapt(view *screen.View) {
	p.Secrets.Mask(p.setup.Session.Phone, view)
	if p.Grid {
		view.UseGrid()
	}
}
