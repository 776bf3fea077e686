package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/screen"
)

// deliver takes to the phone what came with a person's yes to the step asked, and only to the screen that it was about.
func (p *policy) deliver(ctx context.Context, asked step, instruction string, answer agent.Answer) (string, error) {
	phone := p.Lease.Phone()
	if answer.Secret != "" {
		p.Secrets.Learn(answer.Secret)
	}
	if err := p.takeBack(ctx); err != nil {
		return "", err
	}
	switch {
	case answer.File != "":
		path, err := phone.Push(ctx, answer.File)
		return "The person supplied a file. It is on the phone at " + safetext.Quoted(path, 300) + ".", err
	case answer.Location != nil:
		return "The person set the phone's location.", phone.SetLocation(ctx, answer.Location.Latitude, answer.Location.Longitude)
	case asked.Locked:
		return "The person unlocked the phone.", p.unlockWith(ctx, answer.Secret)
	}
	now, err := p.readScreenUnlocked(ctx)
	if err != nil {
		return "", err
	}
	if answer.Secret != "" {
		return p.typeSecret(ctx, now, asked.App, answer.Secret)
	}
	if showing, isDialog := permissionDialog(now); isDialog && asked.By == byApp && showing.instruction() == instruction && showing.allow != nil {
		return "The person approved. Tapped " + showing.allow.Name() + ".", phone.Tap(ctx, now.Target(*showing.allow))
	}
	return "The person approved, and may have acted on the phone.", nil
}

// takeBack ends a pause, since the owner who took the phone over to answer has now given it back. A guest's yes cannot, so their task waits.
func (p *policy) takeBack(ctx context.Context) error {
	if p.setup.Session.Person() == agent.Owner {
		return p.Lease.Resume()
	}
	_, err := p.Lease.AwaitTurn(ctx)
	return err
}

// unlockWith tries a person's PIN, if they gave one, and keeps for the next request why the phone stays locked.
func (p *policy) unlockWith(ctx context.Context, pin string) error {
	typed := false
	opened, err := p.Lease.Phone().Unlock(ctx, pin, func() error {
		typed = true
		return nil
	})
	switch {
	case err != nil || opened:
		return err
	case typed:
		p.stillLocked = "That PIN was wrong, and the phone is still locked. Some phones erase themselves after several wrong tries."
	case pin != "":
		p.stillLocked = "Nothing was typed, since the phone is not asking for its own PIN now: it may want a pattern, or the SIM's code."
	default:
		p.stillLocked = "The phone is still locked."
	}
	return errors.New("the phone is still locked")
}

// typeSecret masks the field before it types, so that no crash can leave the secret showing.
func (p *policy) typeSecret(ctx context.Context, now *screen.View, app, secret string) (string, error) {
	field, focused := now.FocusedField()
	switch {
	case now.Locked || now.App != app:
		return "", fmt.Errorf("nothing was typed, because %s is no longer in front. Go back to its field and ask again", p.names().of(app))
	case !focused && now.Keyboard.Empty():
		return "", errors.New("nothing was typed, because no field has the focus. Tap the field and ask again")
	}
	if err := p.Secrets.Cover(p.setup.Session.Phone, app, append(emptyFieldsBeside(now, field), field)...); err != nil {
		return "", err
	}
	return "The person supplied a secret, and it was typed into the focused field. It stays hidden from you.", p.Lease.Phone().TypeSecret(ctx, secret, false)
}

// emptyFieldsBeside finds the other boxes of a code that is typed one character a box.
func emptyFieldsBeside(view *screen.View, field screen.Element) []screen.Element {
	return slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool {
		return e.ID == field.ID || e.Kind != screen.Field || (e.Value != "" && !e.MayBeHint) || e.Bounds.Min.Y >= field.Bounds.Max.Y || e.Bounds.Max.Y <= field.Bounds.Min.Y
	})
}
