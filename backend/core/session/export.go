package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

// Transcript is a whole session, as it is exported. It refers to nothing outside itself.
type Transcript struct {
	Session Session `json:"session"`
	Entries []Entry `json:"entries"`
	// Queued holds the messages that were accepted and not yet delivered.
	Queued []Undelivered `json:"queued"`
	// Pictures has a data URL for each image's file that is still stored.
	Pictures  map[string]string `json:"pictures"`
	Subagents []Transcript      `json:"subagents,omitempty"`
}

// Undelivered is a queued message with all that is attached to it.
type Undelivered struct {
	Queued
	Message message.Message `json:"message"`
}

// Export returns a whole session, with its compacted turns, pictures and subagents, as Markdown or as the JSON of a Transcript.
func (s *Store) Export(ctx context.Context, id int64, asJSON bool) ([]byte, error) {
	transcript, err := s.transcript(ctx, id)
	if err != nil {
		return nil, err
	}
	if !asJSON {
		return []byte(strings.Join(transcript.markdown("# "), "\n\n") + "\n"), nil
	}
	encoded, err := json.MarshalIndent(transcript, "", "  ")
	return append(encoded, '\n'), err
}

func (s *Store) transcript(ctx context.Context, id int64) (t Transcript, err error) {
	t = Transcript{Queued: []Undelivered{}, Pictures: map[string]string{}}
	if t.Session, err = s.Get(ctx, id); err != nil {
		return t, err
	}
	if t.Entries, err = s.entriesFrom(ctx, id, 0); err != nil {
		return t, err
	}
	items, err := s.undelivered(ctx, id)
	if err != nil {
		return t, err
	}
	var parts []message.Part
	for _, entry := range t.Entries {
		parts = append(parts, entry.Message.Parts...)
	}
	for i, each := range queued(items) {
		t.Queued, parts = append(t.Queued, Undelivered{each, *items[i].message}), append(parts, items[i].message.Parts...)
	}
	for _, part := range parts {
		if part.Image == nil {
			continue
		}
		if url, err := s.Media.DataURL(id, *part.Image); err != nil {
			return t, err
		} else if url != "" {
			t.Pictures[part.Image.File] = url
		}
	}
	children, err := s.Children(ctx, id)
	for _, child := range children {
		if child.Relation != agent.Subagent {
			continue
		}
		subagent, err := s.transcript(ctx, child.ID)
		if err != nil {
			return t, err
		}
		t.Subagents = append(t.Subagents, subagent)
	}
	return t, err
}

func (t Transcript) markdown(lead string) []string {
	settings := t.Session.Settings
	blocks := []string{lead + t.Session.Title, fmt.Sprintf("%s · %s · %s",
		cmp.Or(settings.Phone, settings.Folder), settings.Model, time.UnixMilli(t.Session.CreatedAt).Format("2006-01-02 15:04"))}
	speaker := ""
	for _, entry := range t.Entries {
		if heading := headingFor(entry.Message); heading != "" && (heading != speaker || entry.Message.Role == message.User) {
			speaker, blocks = heading, append(blocks, "## "+heading)
		}
		blocks = append(blocks, t.markdownBlocks(entry.Message)...)
	}
	for _, each := range t.Queued {
		blocks = append(append(blocks, "## "+author(each.Message)+" (not yet delivered)"), t.markdownBlocks(each.Message)...)
	}
	for _, subagent := range t.Subagents {
		blocks = append(blocks, subagent.markdown("# Subagent: ")...)
	}
	return blocks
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
	if m.Sender != "" && m.Sender != agent.Owner {
		return cmp.Or(m.Origin(), "A guest")
	}
	return cmp.Or(m.Origin(), "You")
}

func (t Transcript) markdownBlocks(m message.Message) (blocks []string) {
	for _, part := range m.Parts {
		switch {
		case part.Image != nil && t.Pictures[part.Image.File] == "":
			blocks = append(blocks, "*A picture was here, but its file is gone.*")
		case part.Image != nil:
			blocks = append(blocks, "![Picture]("+t.Pictures[part.Image.File]+")")
		case part.Call != nil:
			blocks = append(blocks, "**Call: "+part.Call.Name+"**", codeBlock("json", part.Call.Arguments))
		case part.Text == "":
		case part.Source != "":
			blocks = append(blocks, "**Attached: "+part.Source+"**", codeBlock("", part.Text))
		case part.Kind == message.KindThinking || m.Role == message.Note:
			blocks = append(blocks, "> "+strings.ReplaceAll(strings.TrimSpace(part.Text), "\n", "\n> "))
		case m.Result != nil && m.Result.IsError:
			blocks = append(blocks, "**"+cmp.Or(m.CutShort(), "Error")+"**", codeBlock("", part.Text))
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

var backticks = regexp.MustCompile("`{3,}")

// codeBlock fences text with more backticks than any run inside it.
func codeBlock(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
