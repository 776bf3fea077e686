package extension

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

const shortestHidden, longestHidden, mostHidden = 4, 4096, 2000

var hiddenLabel = regexp.MustCompile(`^[\w .:-]+$`)

// hiddenValue is what host.hide was given. ConversationID is 0 for every session.
type hiddenValue struct {
	ID             int
	Value, Label   string
	ConversationID int64
	// forks lists the sessions that have that one's transcript and folder.
	forks  []int64
	secret secret.Secret
}

func (value hiddenValue) covers(session int64) bool {
	return value.ConversationID == 0 || value.ConversationID == session || slices.Contains(value.forks, session)
}

// hidden holds the values by version, since a reload has two at once. They are never stored.
type hidden struct {
	mu     sync.Mutex
	values map[*version]map[int]hiddenValue
}

func (h *hidden) drop(chosen func(*version) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.values, func(v *version, _ map[int]hiddenValue) bool { return chosen(v) })
}

// dropBroken follows a module's next version, or its being turned off.
func (h *hidden) dropBroken(name string) {
	h.drop(func(v *version) bool { return v.name == name && v.life.Err() != nil })
}

func (h *hidden) fork(from, to int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, values := range h.values {
		for id, each := range values {
			if each.ConversationID != 0 && each.covers(from) {
				each.forks = append(each.forks, to)
				values[id] = each
			}
		}
	}
}

func (v *version) hide(_ context.Context, asked hiddenValue) (any, error) {
	v.service.changeDuties(v.name, func(d *duties) { d.Hides = true })
	h := &v.service.hidden
	h.mu.Lock()
	defer h.mu.Unlock()
	switch length := utf8.RuneCountInString(asked.Value); {
	case length < shortestHidden || length > longestHidden:
		return nil, fault.New(fault.Invalid, "A value to hide has %d to %d characters.", shortestHidden, longestHidden)
	case len(asked.Label) > 80 || !hiddenLabel.MatchString(asked.Label):
		return nil, fault.New(fault.Invalid, "A hidden value's label is up to 80 letters, digits, spaces and _ . : -.")
	case len(h.values[v]) >= mostHidden:
		return nil, fault.New(fault.Invalid, "A module can hide %d values at once.", mostHidden)
	case h.values == nil:
		h.values = map[*version]map[int]hiddenValue{}
	}
	if h.values[v] == nil {
		h.values[v] = map[int]hiddenValue{}
	}
	asked.secret = secret.New(asked.Value, "["+asked.Label+"]", "")
	h.values[v][asked.ID] = asked
	return nil, nil
}

func (v *version) unhide(_ context.Context, asked hiddenValue) (any, error) {
	h := &v.service.hidden
	h.mu.Lock()
	defer h.mu.Unlock()
	if v.life.Err() == nil { // The cleanups of a module that broke down uncover nothing.
		delete(h.values[v], asked.ID)
	}
	return nil, nil
}

// Hidden gives what the drop-ins hide in a session.
func (s *Service) Hidden(session agent.Session) secret.Set {
	return s.hidden.set(func(each hiddenValue) bool {
		return each.covers(session.ID) || (session.Relation == agent.Subagent && each.covers(session.Parent))
	})
}

// hideAll is for notices and the log, which belong to no one session.
func (s *Service) hideAll(text string) string {
	return s.hidden.set(func(hiddenValue) bool { return true }).Mask(text)
}

func (h *hidden) set(chosen func(hiddenValue) bool) (set secret.Set) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, values := range h.values {
		for _, each := range values {
			if chosen(each) {
				set = append(set, each.secret)
			}
		}
	}
	return set
}

// hiddenOnceLoaded is for a person's words, which may come while the app starts. What a module posts cannot wait for its own load.
func (s *Service) hiddenOnceLoaded(ctx context.Context, session agent.Session, via string) secret.Set {
	if via == "" {
		s.Ready(ctx)
	}
	return s.Hidden(session)
}

func (s *Service) hideInText(ctx context.Context, session agent.Session, text string) string {
	return s.hiddenOnceLoaded(ctx, session, session.Via).Mask(text)
}

func (s *Service) holdsHidden(_ context.Context, session agent.Session, draft string) bool {
	return s.Hidden(session).Mask(draft) != draft
}

func (s *Service) hideInPost(ctx context.Context, session agent.Session, posted *message.Message) error {
	set := s.hiddenOnceLoaded(ctx, session, posted.Via)
	if err := s.unhidden(); err != nil && posted.Via == "" {
		return err
	}
	if set.Mask(string(posted.Meta)) != string(posted.Meta) {
		return fault.New(fault.Refused, "The command holds a value that an extension hides, and would be stored as it is typed.").Fix("Use a variable in its place.")
	}
	posted.Parts = masked(set, posted.Parts)
	return nil
}

// hideInRequest covers what was stored before a value was hidden, and what hooks have added.
func (s *Service) hideInRequest(ctx context.Context, session agent.Session, request *agent.Request) error {
	s.Ready(ctx)
	if err := s.unhidden(); err != nil {
		return err
	}
	if set := s.Hidden(session); len(set) > 0 {
		request.System, request.Messages = set.Mask(request.System), slices.Clone(request.Messages)
		for i, m := range request.Messages {
			request.Messages[i].Parts = masked(set, m.Parts)
		}
	}
	return nil
}

func masked(set secret.Set, parts []message.Part) []message.Part {
	parts = slices.Clone(parts)
	for i, part := range parts {
		if part.Kind != message.KindThinking { // Providers sign it.
			parts[i].Text = set.Mask(part.Text)
		}
		if part.Call != nil {
			call := *part.Call
			if call.Arguments = set.Mask(call.Arguments); json.Valid([]byte(call.Arguments)) {
				parts[i].Call = &call
			}
		}
	}
	return parts
}

// keepHidden refuses to write a label into a file that holds its value: a model that has read the file would put the one for the other.
func (s *Service) keepHidden(_ context.Context, session agent.Session, call *message.Call) error {
	var arguments struct{ Path string }
	if call.Name != "write" && call.Name != "edit" {
		return nil
	}
	for _, each := range s.Hidden(session) {
		if !strings.Contains(call.Arguments, each.Mask) || json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
			continue
		}
		path := folder.Resolve(session.Folder, arguments.Path)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBody {
			return nil //nolint:nilerr // The tool says what is wrong.
		}
		if data, _ := os.ReadFile(path); (secret.Set{each}).Mask(string(data)) != string(data) {
			return fault.New(fault.Refused, "%s only stands for a value in that file, which would be lost.", each.Mask).Fix("Use edit, on text that leaves it out.")
		}
	}
	return nil
}
