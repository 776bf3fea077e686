package secret

import (
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func FuzzPasswords(f *testing.F) {
	for _, text := range []string{`Sign in with the password "a b7c", PIN: 4821`, "the code is 482 913", "密码是Otter#7。"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		named := Named(text, Certain)
		hidden := named.Redact(text)
		for _, password := range named {
			if Resembles(password) && !strings.ContainsAny(password, "[]") && strings.Trim(password, "0123456789") != "" && strings.ContainsFunc(password, unicode.IsLetter) {
				testkit.Lacks(t, strings.ReplaceAll(hidden, Hidden, " "), password)
			}
		}
		// What goes to the phone is what the person wrote.
		code, doubtful := ReadReply(&agent.Question{}, text)
		if code != "" && (doubtful || !strings.Contains(norm.NFKD.String(strings.ReplaceAll(text, " ", "")), norm.NFKD.String(strings.ReplaceAll(code, " ", ""))) && !strings.Contains(text, "\u3000") && !strings.Contains(text, code)) {
			t.Fatalf("the code is %q", code)
		}
	})
}
