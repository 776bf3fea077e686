package message

import (
	"regexp"
	"strings"
)

// cutShort is a call's last line, which only the note on a kept script follows. The window reads it too.
var cutShort = regexp.MustCompile(`(?:^|\n)\[(Stopped|Interrupted) before it finished\.\](?:\n\[(?:Kept as|The output could).*)?$`)

// CutShort is "Stopped" or "Interrupted" for the result of a call that ended so, and did not fail by itself. It is "" for any other message.
func (m Message) CutShort() string {
	if m.Result == nil || !m.Result.IsError {
		return ""
	}
	text := strings.TrimSpace(m.Text())
	if strings.HasPrefix(text, "This call was interrupted,") {
		return "Interrupted"
	}
	if match := cutShort.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
