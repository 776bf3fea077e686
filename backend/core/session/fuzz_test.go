package session

import (
	"database/sql"
	"strings"
	"testing"
	"unicode"

	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func FuzzSearch(f *testing.F) {
	for _, query := range []string{"wifi", "CAFE 東京", `" OR words:* NEAR(a b)`, "-near ^and", "a\x00b\xff"} {
		f.Add(query)
	}
	s := newRunner(f).sessions
	testkit.Check(f, s.DB.Write(func(tx *sql.Tx) error {
		id, err := insertSession(tx, Session{}, 0)
		if err == nil {
			_, err = addEntry(tx, id, message.New(message.User, strings.Repeat("İ é ", 20)+"Wi-Fi and a café near 東京駅"), 0)
		}
		return err
	}))
	f.Fuzz(func(t *testing.T, query string) {
		// Nothing typed is syntax: no query fails, and none gets round a word that the message lacks.
		for _, hit := range testkit.Must(s.Search(t.Context(), query))(t) {
			testkit.Equal(t, hit.Snippet != "" && len([]rune(hit.Snippet)) <= snippetLength+1, true)
		}
		testkit.Equal(t, len(testkit.Must(s.Search(t.Context(), "absent "+query))(t)), 0)
		if !strings.ContainsFunc(query, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }) {
			testkit.Equal(t, len(testkit.Must(s.Search(t.Context(), "wifi "+query))(t)), 1)
		}
	})
}

func FuzzSplitCommand(f *testing.F) {
	for _, text := range []string{"/goal  ship\r\nit ", " /help", "/a\u3000b", "/ a", "a /b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, arguments, slashed := SplitCommand(text)
		words := strings.Fields(text)
		testkit.Equal(t, slashed, len(words) > 0 && words[0][0] == '/')
		if slashed {
			testkit.Equal(t, append([]string{"/" + name}, strings.Fields(arguments)...), words)
			testkit.Contains(t, text, arguments) // Their own spacing stays.
			testkit.Equal(t, arguments, strings.TrimSpace(arguments))
		}
	})
}
