// Package todo is how the agent keeps the person with it in a folder session: a to-do list, and questions.
package todo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
)

const mostItems, longestItem = 50, 200

// Item is one thing to do. Status is "open", "doing" or "done".
type Item struct {
	Text   string `json:"text"`
	Status string `json:"status"`
}

// Changed is published when a session's list is replaced.
type Changed struct {
	Session int64 `json:"session"`
}

// EventName implements event.Event.
func (Changed) EventName() string { return "todo" }

// Service keeps each session's list.
type Service struct{ deps.Base }

// Module adds the tools.
func (s Service) Module() agent.Module {
	list := agent.NewTool("todo", `Replace your to-do list, which the person sees. Keep one for work of three steps or more.`, s.prepare)
	ask := agent.AskUser("Ask the person when only they can decide, and wait. Give options where you can.")
	ask.Offered = func(session agent.Session) bool { return session.Relation != agent.Subagent } // It has its parent to ask.
	return agent.Module{
		Name: "todo-list", Title: "To-do list and questions", Description: "Lets the agent keep a to-do list, and ask you a question, in a folder session.",
		Tools: []agent.Tool{list.For(kinds.Folder).Replayable(), ask.For(kinds.Folder)}, Hooks: agent.Hooks{Facts: s.facts},
	}
}

type arguments struct {
	Items []string `json:"items" jsonschema:"Start a finished one with [x], the current one with [>]"`
}

func (s Service) prepare(_ context.Context, call agent.Invocation, args arguments) (agent.Action, error) {
	if len(args.Items) > mostItems {
		return agent.Action{}, fmt.Errorf("a list has at most %d items; join some", mostItems)
	}
	items := []Item{}
	for _, line := range args.Items {
		if item := parse(line); item.Text != "" {
			items = append(items, item)
		}
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(context.Context) (agent.Result, error) {
		return agent.Textf("%s", format(items)), s.Set(call.Session.ID, items)
	}}, nil
}

var marks = map[string]string{"open": "[ ]", "doing": "[>]", "done": "[x]"}

func parse(line string) Item {
	line = strings.TrimLeft(line, " \t-*")
	for status, mark := range marks {
		if len(line) >= len(mark) && strings.EqualFold(line[:len(mark)], mark) {
			return Item{safetext.Line(line[len(mark):], longestItem), status}
		}
	}
	return Item{safetext.Line(line, longestItem), "open"}
}

func format(items []Item) string {
	lines := []string{"Your to-do list:"}
	for _, item := range items {
		lines = append(lines, marks[item.Status]+" "+item.Text)
	}
	return strings.Join(lines, "\n")
}

// Set replaces a session's list.
func (s Service) Set(session int64, items []Item) error {
	defer s.Events.Publish(Changed{session})
	encoded, _ := json.Marshal(items) // Plain text.
	return s.DB.Exec(`REPLACE INTO todo_lists VALUES (?, ?)`, session, string(encoded))
}

// Get gives a session's list.
func (s Service) Get(ctx context.Context, session int64) (items []Item, err error) {
	encoded, err := store.One[string](ctx, s.DB, `SELECT ifnull((SELECT items FROM todo_lists WHERE session = ?), '[]')`, session)
	if err == nil {
		err = json.Unmarshal([]byte(encoded), &items)
	}
	return items, err
}

// facts brings an unfinished list back after a summary. At other times the model has its own calls.
func (s Service) facts(ctx context.Context, session agent.Session, now agent.Moment) []agent.Fact {
	if !now.Opening || session.Kind != kinds.Folder {
		return nil
	}
	items, _ := s.Get(ctx, session.ID) // The next write reports a broken database.
	if !slices.ContainsFunc(items, func(item Item) bool { return item.Status != "done" }) {
		return nil
	}
	return []agent.Fact{{Name: "todo", Text: "As you last left it:\n" + safetext.Fence("list", format(items))}}
}
