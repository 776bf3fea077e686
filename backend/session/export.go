package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sidepocket/backend/lazyre"
	"sidepocket/backend/message"
)

// Transcript is a whole session, as it is exported.
type Transcript struct {
	Session Session `json:"session"`
	Entries []Entry `json:"entries"`
	// Queued holds the messages that were accepted and not yet delivered.
	Queued []Queued `json:"queued"`
}

// Export returns a whole session, compacted turns included, as Markdown or as the JSON of a Transcript.
func (s *Service) Export(ctx context.Context, id int64, asJSON bool) ([]byte, error) {
	session, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	entries, err := s.entriesFrom(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	letters, err := s.undelivered(ctx, id)
	if err != nil {
		return nil, err
	}
	transcript := Transcript{Session: session, Entries: entries, Queued: queued(letters)}
	if !asJSON {
		return transcript.markdown(letters), nil
	}
	encoded, err := json.MarshalIndent(transcript, "", "  ")
	return append(encoded, '\n'), err
}

func (t Transcript) markdown(undelivered []letter) []byte {
	settings := t.Session.Settings
	blocks := []string{"# " + t.Session.Title, fmt.Sprintf("%s · %s · %s",
		cmp.Or(settings.Phone, settings.Folder), settings.Model, time.UnixMilli(t.Session.CreatedAt).Format("2006-01-02 15:04"))}
	speaker := ""
	for _, entry := range t.Entries {
		if heading := headingFor(entry.Message); heading != "" && (heading != speaker || entry.Message.Role == message.User) {
			speaker, blocks = heading, append(blocks, "## "+heading)
		}
		blocks = append(blocks, markdownBlocks(entry)...)
	}
	for _, l := range undelivered {
		blocks = append(blocks, "## "+author(*l.message)+" (not yet delivered)", l.message.Text())
	}
	return []byte(strings.Join(blocks, "\n\n") + "\n")
}

func headingFor(m message.Message) string {
	switch m.Role {
	case message.User:
		return author(m)
	case message.Assistant:
		return "Sidepocket"
	case message.Summary:
		return "Summary of the earlier turns"
	}
	return ""
}

// author heads a message that came through the inbox.
func author(m message.Message) string {
	if m.Sender != "" && m.Sender != Owner {
		return cmp.Or(m.Origin(), "A guest")
	}
	return cmp.Or(m.Origin(), "You")
}

func markdownBlocks(entry Entry) (blocks []string) {
	m := entry.Message
	for _, part := range m.Parts {
		switch {
		case part.Image != nil:
			blocks = append(blocks, fmt.Sprintf("*Picture: media/%d/%s*", entry.Session, part.Image.File))
		case part.Call != nil:
			blocks = append(blocks, "**Call: "+part.Call.Name+"**", codeBlock("json", part.Call.Arguments))
		case part.Text == "":
		case part.Source != "":
			blocks = append(blocks, "**Attached: "+part.Source+"**", codeBlock("", part.Text))
		case part.Kind == message.KindThinking || m.Role == message.Note:
			blocks = append(blocks, "> "+strings.ReplaceAll(strings.TrimSpace(part.Text), "\n", "\n> "))
		case m.Result != nil && m.Result.IsError:
			blocks = append(blocks, "**Error**", codeBlock("", part.Text))
		case m.Result != nil:
			blocks = append(blocks, codeBlock("", part.Text))
		default:
			blocks = append(blocks, strings.TrimSpace(part.Text))
		}
	}
	if m.Result != nil && m.Result.Diff != "" {
		blocks = append(blocks, codeBlock("diff", m.Result.Diff))
	}
	return blocks
}

var backticks = lazyre.New("`{3,}")

// codeBlock fences text with more backticks than any run inside it.
func codeBlock(language, text string) string {
	fence := "```"
	for _, run := range backticks().FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
