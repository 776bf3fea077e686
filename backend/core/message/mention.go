package message

import (
	"regexp"
	"strings"
)

// Mention matches @name and @"a name", which stand for a file or an MCP server's resource.
var Mention = regexp.MustCompile(`(?:^|[\s\pZ(])@(?:"([^"\n]+)"|([^\s\pZ]+))`)

// MentionedName is the name in a match of Mention, without the sentence's punctuation after it.
func MentionedName(match []string) string {
	return match[1] + strings.TrimRight(match[2], `.,;:!?)'"`)
}
