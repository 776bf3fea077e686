package phone

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/sdk"
)

// ASCIIOnlyNote is what people are told of a Device that is ASCIIOnly.
const ASCIIOnlyNote = "Text with characters such as é or ü cannot be typed on it yet. " +
	"Get scrcpy's server in Menu → Devices, or with `sidepocket devices get-scrcpy`."

// offerLimit lets a task that nobody watches go on without the download.
const offerLimit = 2 * time.Minute

// DownloadScrcpy gets the server through which text outside ASCII is typed. Call it only for a person who has asked for it.
func (s *Service) DownloadScrcpy(ctx context.Context) error {
	if err := s.scrcpy.Download(ctx, filepath.Join(s.options.DataDir, sdk.ScrcpyFile)); err != nil {
		return err
	}
	s.republish()
	return nil
}

// offerScrcpy asks the owner for the download, once a run. It never types: the screen may have changed during the wait.
func (l *lease) offerScrcpy(ctx context.Context) error {
	s, session := l.service, l.setup.Session
	if l.offered || session.Person() != agent.Owner {
		return android.ErrASCIIOnly
	}
	l.offered = true
	admission, err := s.options.Gate.Admit(ctx, session, message.Call{Name: "download"}, agent.Effect{Kind: agent.Arrange, Question: &agent.Question{
		Kind: agent.Confirmation, Subject: s.scrcpy.Address, Timeout: offerLimit,
		Text: "Download scrcpy's server, a small free program, to type text that Android cannot type by itself? It is checked against its published SHA-256, and nothing is installed on the phone.",
	}}, func() {})
	if err != nil || admission.Refusal != "" {
		return errors.Join(err, android.ErrASCIIOnly)
	}
	if err := s.DownloadScrcpy(ctx); err != nil {
		s.options.Notices.Warn(session.ID, err.Error())
		return android.ErrASCIIOnly
	}
	return errors.New("a program for these characters had to be downloaded first. It is there now, so do this again")
}
