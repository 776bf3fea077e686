package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	// markup undoes the escapes that only Go's JSON has.
	markup = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
	// marks undoes the escapes that JavaScript's encodeURIComponent lacks.
	marks = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
)

// New makes a secret that is also found as ordinary tools encode it. A short value is looked for only in JSON, since its other forms could be chance.
func New(value, mask, file string) Secret {
	forms := inJSON(value)
	if utf8.RuneCountInString(value) >= Shortest {
		digits := hex.EncodeToString([]byte(value))
		forms = slices.Concat(forms, inURL(value), inBase64(value), []string{digits, strings.ToUpper(digits)})
	}
	slices.Sort(forms)
	forms = slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == value })
	for i, form := range forms {
		forms[i] = squeeze(form)
	}
	return Secret{Value: value, Mask: mask, File: file, encoded: strings.Join(forms, " ")}
}

// forms yields the encodings of a secret.
func (s Secret) forms() iter.Seq[string] {
	return func(yield func(string) bool) {
		for form := range strings.SplitSeq(s.encoded, " ") {
			if form != "" && !yield(form) {
				return
			}
		}
	}
}

// inJSON gives a value as Go, JavaScript, Python and PHP write it.
func inJSON(value string) []string {
	quoted, _ := json.Marshal(value) // A string.
	escaped := string(quoted[1 : len(quoted)-1])
	plain := markup.Replace(escaped)
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(plain)) {
		if unit < utf8.RuneSelf {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return []string{escaped, plain, string(ascii), strings.ReplaceAll(string(ascii), "/", `\/`)}
}

// inURL gives a value as a form, curl, JavaScript and Python write it.
func inURL(value string) []string {
	query := url.QueryEscape(value)
	strict := strings.ReplaceAll(query, "+", "%20")
	return []string{query, strict, marks.Replace(strict), strings.ReplaceAll(strict, "%2F", "/")}
}

// inBase64 gives the digits that depend on the value alone, for each of the three places that it can have in a longer text.
func inBase64(value string) (forms []string) {
	for before := range 3 {
		data := append(make([]byte, before), value...)
		for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			forms = append(forms, alphabet.EncodeToString(data)[(8*before+5)/6:8*len(data)/6])
		}
	}
	return forms
}

func isBlank(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

// squeeze takes out the white space with which tools wrap and group what they encode.
func squeeze(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if !isBlank(text[i]) {
			kept = append(kept, text[i])
		}
	}
	return string(kept)
}

// origins gives the index in text of each byte that squeeze keeps.
func origins(text string) []int {
	at := make([]int, 0, len(text))
	for i := range len(text) {
		if !isBlank(text[i]) {
			at = append(at, i)
		}
	}
	return at
}
