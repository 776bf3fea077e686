package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/spend"
)

func checkSize(post Post) error {
	switch {
	case strings.TrimSpace(post.Text) == "" && len(post.Pictures)+len(post.Files) == 0:
		return fault.New(fault.Invalid, "The message is empty.").Fix("Say what you would like done.")
	case len(post.Text) > MaxMessageBytes:
		return fault.New(fault.Invalid, "The message is longer than %d MB.", MaxMessageBytes>>20).Fix("Save it as a file in the folder, and name that file.")
	case len(post.Files) > maxPictures || slices.ContainsFunc(post.Files, func(file File) bool { return len(file.Data) > media.MaxBytes }):
		return fault.New(fault.Invalid, "A message takes %d files of up to %d MB.", maxPictures, media.MaxBytes>>20).Fix("Put them in the folder, and name them.")
	case len(post.Pictures) > maxPictures:
		return fault.New(fault.Invalid, "The message has more than %d pictures.", maxPictures).Fix("Send them in several messages.")
	}
	return nil
}

// admit asks whether the sender may post here, and lowers the post's maximum mode to what they may do.
func (s *Runner) admit(ctx context.Context, session Session, post *Post) error {
	switch {
	case s.Access == nil && post.Sender == agent.Owner:
		return nil
	case s.Access == nil:
		return fault.New(fault.Refused, "Only the owner can write here.")
	}
	maxMode, err := s.Access.Admit(ctx, post.Sender, session)
	post.MaxMode = post.MaxMode.Lower(maxMode)
	return cmp.Or(err, s.Access.CheckText(post.Text))
}

// affordable refuses a post that a spend limit would only hold, while its text is still the sender's.
func (s *Runner) affordable(ctx context.Context, session Session, post Post) error {
	err := cmp.Or(spend.Check(ctx, s.DB, cmp.Or(session.ID, session.Parent), post.Sender), spend.Check(ctx, s.DB, post.Source, post.Sender))
	reached, atLimit := errors.AsType[spend.Reached](err)
	if !atLimit {
		return err
	}
	if post.Sender != agent.Owner {
		s.spend.WarnOwner(reached)
	}
	return reached.With("This message was not sent: send it again once the owner has raised the limit in Menu → Spend.")
}

// ready checks that work could start now, so that a person hears what is missing while their text is still theirs.
// It returns the settings in full.
func (s *Runner) ready(ctx context.Context, session Session) (Settings, error) {
	settings, err := s.checkChoices(ctx, session.Settings)
	if err != nil || s.sessions.worker(session.ID) != nil {
		return settings, err
	}
	kind, err := s.Registry.Kind(settings.Kind)
	if err != nil {
		return settings, err
	}
	if session.ID != 0 {
		if err := s.Registry.Restore(ctx, settings.Folder); err != nil {
			return settings, err
		}
	}
	checked, err := kind.Check(ctx, s.sessions.forAgent(session))
	if err == nil && session.ID != 0 && checked.Phone != settings.Phone { // A task that began without a phone has got one.
		err = s.sessions.update(session.ID, `phone = ?`, checked.Phone)
	}
	if settings.Phone = checked.Phone; kind.Folder == nil {
		settings.Folder = checked.Folder
	}
	return settings, err
}
