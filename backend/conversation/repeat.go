package conversation

import (
	"encoding/json"
	"fmt"
	"slices"

	"sidepocket/backend/agent"
	"sidepocket/backend/message"
)

const warnAtRepeat, failAtRepeat = 3, 8

// repeats counts how often in a row the latest step was made with the same calls and the same results.
// A message from a person, or the end of a run, starts the count again.
func (p *policy) repeats(history []message.Message) (tool string, times int) {
	var latest, step string
	for _, m := range slices.Backward(history) {
		switch m.Role {
		case message.Tool:
			step += resultKey(m)
			continue
		case message.Summary:
			continue
		}
		calls := m.Calls()
		if len(calls) == 0 || slices.ContainsFunc(calls, p.polls) {
			break
		}
		for _, call := range calls {
			step += callKey(call)
		}
		if times == 0 {
			tool, latest = calls[0].Name, step
		} else if step != latest {
			break
		}
		times, step = times+1, ""
	}
	return tool, times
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
