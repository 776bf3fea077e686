package session

import (
	"context"
	"database/sql"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/message"
)

const (
	maxHits       = 40
	maxTerms      = 16
	snippetLead   = 40
	snippetLength = 160
)

// Search finds the newest messages that hold every word of query. A word may be the start of a longer one.
func (s *Store) Search(ctx context.Context, query string) ([]Hit, error) {
	terms := slices.DeleteFunc(strings.Fields(safetext.Line(query, 1000)), func(term string) bool {
		return !strings.ContainsFunc(term, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
	})
	if len(terms) == 0 {
		return []Hit{}, nil
	}
	phrases := lists.Map(terms[:min(len(terms), maxTerms)], func(term string) string {
		return "(" + strings.Join(append(store.Spellings(term), store.Phrase(term)+"*"), " OR ") + ")"
	})
	return store.All(ctx, s.DB, func(row store.Row) (hit Hit, err error) {
		var encoded []byte
		var found message.Message
		if err = row.Scan(&hit.Session, &hit.Title, &hit.Entry, &encoded); err == nil {
			err = json.Unmarshal(encoded, &found)
		}
		hit.Role, hit.Snippet = found.Role, snippet(searchable(found), terms[0])
		return hit, err
	}, `SELECT sessions.id, sessions.title, entries.id, entries.message
		FROM (SELECT rowid FROM entry_words WHERE entry_words MATCH ? ORDER BY rowid DESC LIMIT ?) AS found
		JOIN entries ON entries.id = found.rowid JOIN sessions ON sessions.id = entries.session
		ORDER BY entries.id DESC`, strings.Join(phrases, " AND "), maxHits)
}

func index(tx *sql.Tx, entry Entry) error {
	text := searchable(entry.Message)
	if text == "" {
		return nil
	}
	_, err := tx.Exec(`INSERT INTO entry_words (rowid, words) VALUES (?, ?)`, entry.ID, store.Words(text))
	return err
}

func searchable(m message.Message) string {
	text := m.Text()
	for _, call := range m.Calls() {
		text += "\n" + call.Summary()
	}
	return text
}

// snippet is the part of text around the first place where term stands.
func snippet(text, term string) string {
	folded, letters := strings.Map(fold, text), strings.Split(strings.ReplaceAll(strings.Map(fold, term), "-", ""), "")
	before, _, found := strings.Cut(folded, strings.Map(fold, term))
	if !found { // It is there in another spelling.
		before = regexp.MustCompile(strings.Join(lists.Map(letters, regexp.QuoteMeta), `[\pP\s]?`)).Split(folded, 2)[0]
	}
	start := len([]rune(before)) - snippetLead
	if before == folded || start <= 0 {
		return safetext.Line(text, snippetLength)
	}
	return "…" + safetext.Line(string([]rune(text)[start:]), snippetLength)
}

// fold drops case and accents, one character for one, as the index does.
func fold(r rune) rune {
	if r > unicode.MaxASCII && unicode.Is(unicode.Latin, r) {
		r = []rune(norm.NFD.String(string(r)))[0]
	}
	return unicode.ToLower(r)
}
