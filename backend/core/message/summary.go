package message

import (
	"encoding/json"

	"sidepocket/backend/base/safetext"
)

// Summary is the call in one line for a person: its name and its most telling argument.
func (c Call) Summary() string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(c.Arguments), &arguments) // Broken arguments leave the name alone.
	for _, name := range []string{"command", "pattern", "glob", "path", "text", "appName", "packageName", "target", "keycode", "action", "message",
		"script", "query", "question", "instruction", "task", "url"} {
		if value, ok := arguments[name].(string); ok && value != "" {
			return safetext.Line(c.Name+" "+value, 200)
		}
	}
	return safetext.Line(c.Name, 200)
}
