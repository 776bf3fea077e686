package conversation

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

const (
	warnAtRepeat, failAtRepeat = 3, 8
	// pollSlack is how many times as long a circle may go on when it waits for something.
	pollSlack = 10
	// longestRound is how many different steps a circle may have and still be seen.
	longestRound = 32
)

var number = regexp.MustCompile(`\d+`)

// streak holds the latest different steps, each known by its calls and their results, with the newest last.
// Each reply stores the one before it, so a summary does not start the count again.
type streak struct {
	Tool  string  `json:"tool"`
	Steps []round `json:"steps"`
	// Polls is true when a step has polled since the last one that was new.
	Polls bool `json:"polls,omitempty"`
	// Alike is the streak in which results that differ only in their numbers, such as times, count as the same.
	Alike *streak `json:"alike,omitempty"`
}

// round counts a step since the last one that was new.
type round struct {
	Hash  string `json:"h"`
	Times int    `json:"n,omitempty"`
}

// times is how often the latest step has been made with nothing new in between.
func (s streak) times() int {
	if len(s.Steps) == 0 {
		return 0
	}
	return s.Steps[len(s.Steps)-1].Times + 1
}

// past gives how often the latest step has been made if that is too often, or else 0. Numbers that change may be progress, so they get the slack of a poll.
func (s streak) past(limit int) int {
	switch slack := limit * pollSlack; {
	case s.times() >= slack, !s.Polls && s.times() >= limit:
		return s.times()
	case s.Alike != nil && !s.Alike.Polls && s.Alike.times() >= slack:
		return s.Alike.times()
	}
	return 0
}

func (s streak) with(tool, step string, polls bool) streak {
	hash := fmt.Sprintf("%.5x", sha256.Sum256([]byte(step)))
	steps, latest := slices.Clone(s.Steps), round{Hash: hash}
	if at := slices.IndexFunc(steps, func(r round) bool { return r.Hash == hash }); at >= 0 {
		latest.Times, polls = steps[at].Times+1, polls || s.Polls
		steps = slices.Delete(steps, at, at+1)
	} else {
		for i := range steps {
			steps[i].Times = 0
		}
	}
	return streak{Tool: tool, Polls: polls, Steps: append(steps[max(len(steps)+1-longestRound, 0):], latest)}
}

// streakOf counts up to the latest step. A message from a person, or the end of a run, ends a streak.
func (p *policy) streakOf(history []message.Message) streak {
	var step, results string
	for _, m := range slices.Backward(history) {
		switch {
		case m.Role == message.Tool:
			results += resultKey(m)
			continue
		case m.Role == message.Summary || isTold(m):
			continue
		}
		stored, calls := metaOf(m), m.Calls()
		if stored.Written > 0 {
			return stored.Before
		}
		if len(calls) == 0 {
			break
		}
		for _, call := range calls {
			step += callKey(call)
		}
		polls := slices.ContainsFunc(calls, p.polls)
		next := stored.Before.with(calls[0].Name, results+step, polls)
		next.Alike = new(cmp.Or(stored.Before.Alike, &streak{}).with("", number.ReplaceAllString(results, "0")+step, polls))
		return next
	}
	return streak{}
}

func (p *policy) polls(call message.Call) bool {
	return slices.ContainsFunc(p.setup.Tools, func(tool agent.Tool) bool { return tool.Polls && tool.Name == call.Name })
}

// callKey ignores the spacing and the order of the arguments.
func callKey(call message.Call) string {
	var arguments any
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
		arguments = call.Arguments
	}
	return fmt.Sprintf("%s %#v\n", call.Name, arguments)
}

func resultKey(m message.Message) string {
	key := m.Text()
	for _, part := range m.Parts {
		if part.Image != nil {
			key += part.Image.File // The name is a hash of the picture.
		}
	}
	return key + "\n"
}
