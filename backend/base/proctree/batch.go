package proctree

import (
	"errors"
	"regexp"
	"strings"
)

var (
	plainArgument = regexp.MustCompile(`^[\w@.:/+-]+$`)
	// beforeQuote finds the backslashes that a program would read as escaping a quote.
	beforeQuote = regexp.MustCompile(`(\\+)("|$)`)
	// cmd.exe has no escape for % within quotes. An empty slice of a variable between two of them keeps a name from forming.
	inQuotes = strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%")
)

// batchLine is the command line that runs a batch file such as npx.cmd. cmd.exe reads it, by other rules than a program does.
func batchLine(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n") {
			return "", errors.New("a batch file cannot take an argument with a line break")
		}
		if quoted[i] = word; !plainArgument.MatchString(word) {
			quoted[i] = `"` + inQuotes.Replace(beforeQuote.ReplaceAllString(word, "$1$1$2")) + `"`
		}
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(quoted, " ") + `"`, nil
}
