package bindings

import (
	"encoding/base64"
	"os"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
)

// Sessions is the sidebar, the transcript and the composer.
type Sessions struct{ Deps }

// Outgoing is what the composer sends.
type Outgoing struct {
	// Key is random, and stays the same when the same message is sent again.
	Key  string `json:"key"`
	Text string `json:"text"`
	// Pictures are files in base64.
	Pictures []string       `json:"pictures"`
	Files    []OutgoingFile `json:"files,omitempty"`
	// Steer delivers the message at a running session's next pause, rather than when its run ends.
	Steer bool `json:"steer"`
}

// OutgoingFile is an attached file that is not a picture.
type OutgoingFile struct {
	Name   string `json:"name"`
	Base64 string `json:"base64"`
}

func (o OutgoingFile) file() (session.File, error) {
	data, err := base64.StdEncoding.DecodeString(o.Base64)
	if err != nil {
		return session.File{}, fault.New(fault.Invalid, "%s did not arrive whole.", o.Name).Fix("Attach it again.")
	}
	return session.File{Name: fileBase(o.Name), Data: data}, nil
}

func fileBase(name string) string { return safetext.Line(name[strings.LastIndex(name, "/")+1:], 255) }

func (o Outgoing) post() (session.Post, error) {
	post := session.Post{Key: o.Key, Sender: agent.Owner, MaxMode: agent.Auto, Steer: o.Steer, Text: o.Text, Composer: true}
	for _, picture := range o.Pictures {
		data, err := base64.StdEncoding.DecodeString(picture)
		if err != nil {
			return post, fault.New(fault.Invalid, "A picture did not arrive whole.").Fix("Attach it again.")
		}
		post.Pictures = append(post.Pictures, data)
	}
	for _, each := range o.Files {
		file, err := each.file()
		if err != nil {
			return post, err
		}
		post.Files = append(post.Files, file)
	}
	return post, nil
}

// List returns every session, archived ones too, the most recently active first.
func (s *Sessions) List() ([]session.Session, error) { return s.app.Sessions.List(s.ctx) }

// Open returns a session with its newest page, or with the page around an entry when that is not 0.
func (s *Sessions) Open(id, around int64) (session.View, error) {
	return s.app.Sessions.Open(s.ctx, id, around)
}

// Older returns the page before an entry.
func (s *Sessions) Older(id, before int64) (session.Page, error) {
	return s.app.Sessions.Older(s.ctx, id, before)
}

// Newer returns the page after an entry.
func (s *Sessions) Newer(id, after int64) (session.Page, error) {
	return s.app.Sessions.Newer(s.ctx, id, after)
}

// Start makes a session with its first message. When it fails, nothing was made.
func (s *Sessions) Start(settings session.Settings, outgoing Outgoing) (session.Receipt, error) {
	post, err := outgoing.post()
	if err != nil {
		return session.Receipt{}, err
	}
	return s.app.Runner.Start(s.ctx, settings, post)
}

// Send posts a message, or runs a slash command.
func (s *Sessions) Send(id int64, outgoing Outgoing) (session.Receipt, error) {
	post, err := outgoing.post()
	if err != nil {
		return session.Receipt{}, err
	}
	return s.app.Runner.Send(s.ctx, id, post)
}

// Continue goes on after a failure or an interruption, and releases held messages.
func (s *Sessions) Continue(id int64) error { return s.app.Runner.Continue(s.ctx, id) }

// Stop ends a session's run.
func (s *Sessions) Stop(id int64) error { return s.app.Runner.Stop(id) }

// TakeBack removes a queued message, and returns it for the composer.
func (s *Sessions) TakeBack(id, queued int64) (session.Unsent, error) {
	return s.app.Runner.TakeBack(s.ctx, id, queued)
}

// Configure changes the model, thinking level or mode; empty fields stay as they are.
func (s *Sessions) Configure(id int64, change session.Settings) error {
	return s.app.Runner.Configure(s.ctx, id, change)
}

// ChangeFolder has a session go on in another folder.
func (s *Sessions) ChangeFolder(id int64, dir string) error {
	return s.app.Runner.ChangeFolder(s.ctx, id, dir)
}

// Rename sets a title.
func (s *Sessions) Rename(id int64, title string) error { return s.app.Sessions.Rename(id, title) }

// Archive moves a session out of the main list, or back.
func (s *Sessions) Archive(id int64, archived bool) error {
	return s.app.Sessions.Archive(id, archived)
}

// Pin keeps a session at the top of the sidebar, or lets it go.
func (s *Sessions) Pin(id int64, pinned bool) error { return s.app.Sessions.Pin(id, pinned) }

// Delete removes a session for good.
func (s *Sessions) Delete(id int64) error { return s.app.Runner.Delete(s.ctx, id) }

// Fork copies a session up to an entry (0 for all), and returns the new id.
// Forking at a person's message makes that message the new session's draft.
func (s *Sessions) Fork(id, at int64) (int64, error) { return s.app.Sessions.Fork(s.ctx, id, at) }

// MarkRead clears a session's unread mark and its notices.
func (s *Sessions) MarkRead(id int64) error { return s.app.Sessions.MarkRead(id) }

// Draft returns a composer's unsent text. Session 0 is the new-session composer.
func (s *Sessions) Draft(id int64) (string, error) { return s.app.Drafts.Text(s.ctx, id) }

// SaveDraft stores a composer's unsent text.
func (s *Sessions) SaveDraft(id int64, text string) error { return s.app.Drafts.SaveText(id, text) }

// DraftPictures returns a composer's unsent pictures, as data URLs.
func (s *Sessions) DraftPictures(id int64) ([]string, error) {
	return s.app.Drafts.Pictures(s.ctx, id)
}

// SaveDraftPictures stores a composer's unsent pictures.
func (s *Sessions) SaveDraftPictures(id int64, urls []string) error {
	return s.app.Drafts.SavePictures(id, urls)
}

// Commands lists the slash commands of a session, or of a new one with these settings when id is 0.
func (s *Sessions) Commands(id int64, settings session.Settings) ([]agent.SlashCommand, error) {
	return s.app.Runner.Commands(s.ctx, id, settings)
}

// Files completes an @ mention: paths in dir that match query, the best first.
func (s *Sessions) Files(dir, query string) ([]string, error) {
	return folder.Complete(s.ctx, folder.ExpandHome(os.Getenv, dir), query)
}

// CheckMentions gives a sentence for each @ mention whose file would not go with a message, or only in part.
func (s *Sessions) CheckMentions(dir, text string) []string {
	return s.app.Tools.CheckMentions(s.ctx, folder.ExpandHome(os.Getenv, dir), s.app.MCP.WithoutMentions(text))
}

// CheckFile says the same of a file that is about to be attached, or gives "". It fails for one that is not taken.
func (s *Sessions) CheckFile(attached OutgoingFile) (string, error) {
	file, err := attached.file()
	if err != nil {
		return "", err
	}
	return s.app.Tools.CheckFile(s.ctx, file.Name, file.Data)
}

// Search finds messages in every session.
func (s *Sessions) Search(query string) ([]session.Hit, error) {
	return s.app.Sessions.Search(s.ctx, query)
}

// Export asks where to save a session as Markdown or JSON, and returns that path, or "" when cancelled.
func (s *Sessions) Export(id int64, asJSON bool) (string, error) {
	exported, err := s.app.Sessions.Get(s.ctx, id)
	if err != nil {
		return "", err
	}
	ending := ".md"
	if asJSON {
		ending = ".json"
	}
	path, err := s.shell.PickSaveFile(fileName(exported.Title) + ending)
	if err != nil || path == "" {
		return "", err
	}
	data, err := s.app.Sessions.Export(s.ctx, id, asJSON)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return "", fault.New(fault.Storage, "The export cannot be saved: %v.", err).Fix("Choose another folder.")
	}
	return path, nil
}

func fileName(title string) string {
	return safetext.Line(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|.`, r) {
			return ' '
		}
		return r
	}, title), 60)
}
