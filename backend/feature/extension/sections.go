package extension

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

const (
	maxSection = 64 << 10
	// sectionRest is how long a module's sections are left out after one was late, so that each session does not wait in turn.
	sectionRest = time.Minute
)

type section struct {
	Key string
	Tag bool
}

// render never fails a run: a section that cannot be had is reported and left out.
func (s *Service) render(ctx context.Context, module string, session agent.Session) string {
	v, err := s.use(module)
	if err != nil {
		return ""
	}
	defer v.calls.Done()
	if len(v.Sections) == 0 || !slices.Contains(sessionKinds, session.Kind) || !s.serves(module, session) || s.Clock.Now().UnixMilli() < v.sectionsResume.Load() {
		return ""
	}
	// Another session's call may have the loop. That is no fault of the sections, so it earns them no rest.
	if err := v.awaitLoop(ctx); err != nil {
		if ctx.Err() == nil {
			s.report(v, "was busy, and left out its sections", err)
		}
		return ""
	}
	_, end := v.scopes.begin(agent.Invocation{Session: session}, nil)
	defer end()
	limited, cancel := within(ctx, s.Timeout/5)
	defer cancel()
	var texts []string
	for index, each := range v.Sections {
		var text string
		err := v.enter(limited, "renderSection", object{"index": index, "conversation": conversationOf(session)}, nil, &text)
		if err != nil && ctx.Err() == nil {
			s.report(v, "left out its section "+each.Key, err)
		}
		if errors.Is(err, errLate) {
			v.sectionsResume.Store(s.Clock.Now().Add(sectionRest).UnixMilli())
			break
		}
		if text = safetext.Middle(strings.TrimSpace(text), maxSection); text != "" && each.Tag {
			texts = append(texts, fmt.Sprintf("<%[1]s>\n%[2]s\n</%[1]s>", each.Key, text))
		} else if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (v *version) awaitLoop(ctx context.Context) error {
	ctx, cancel := within(ctx, v.service.Timeout/5)
	defer cancel()
	return v.enter(ctx, "idle", nil, nil, nil)
}
