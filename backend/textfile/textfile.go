// Package textfile reads text as people really save it, and writes it back in the same form.
package textfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary reports bytes that are not text.
var ErrBinary = errors.New("not a text file")

// Form is how a file was saved. The zero value is UTF-8 with no byte order mark and LF line ends.
type Form struct {
	encoding encoding.Encoding
	// lineEnd is "" for LF.
	lineEnd string
}

// Decode returns the text and its form. Where every line ends in CRLF, or in CR, the text has LF;
// mixed line ends are left alone, so that encoding the text gives the same bytes back.
func Decode(data []byte) (string, Form, error) {
	form := Form{encoding: detect(data)}
	if form.encoding != nil {
		decoded, err := form.encoding.NewDecoder().Bytes(data)
		// Broken UTF-16 decodes with replacement characters, and saving that would damage the file further.
		if again, _ := form.encoding.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, data) {
			return "", form, ErrBinary
		}
		data = decoded
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", form, ErrBinary
	}
	text := string(data)
	if pairs := strings.Count(text, "\r\n"); pairs > 0 && pairs == strings.Count(text, "\n") && !strings.Contains(text, "\r\r\n") {
		form.lineEnd = "\r\n"
	} else if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		form.lineEnd = "\r"
	} else {
		return text, form, nil
	}
	return strings.ReplaceAll(text, form.lineEnd, "\n"), form, nil
}

// Encode gives text in this form. It fails when the encoding lacks one of the characters.
func (f Form) Encode(text string) ([]byte, error) {
	if f.lineEnd != "" {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", f.lineEnd)
	}
	if f.encoding == nil {
		return []byte(text), nil
	}
	return f.encoding.NewEncoder().Bytes([]byte(text))
}

// detect returns nil for plain UTF-8.
func detect(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) && utf8.Valid(data):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case looksUTF16(data, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case looksUTF16(data, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(data) || mostlyUTF8(data):
		return nil
	case !slices.ContainsFunc(data, undefinedInWindows1252):
		return charmap.Windows1252
	}
	// Latin-1 maps every byte, so an unknown legacy encoding still survives an edit.
	return charmap.ISO8859_1
}

// looksUTF16 recognises UTF-16 with no byte order mark by its first characters being Latin text.
func looksUTF16(data []byte, zeroAt int) bool {
	if len(data) < 4 || len(data)%2 != 0 {
		return false
	}
	for i := 0; i < min(len(data), 8); i += 2 {
		if char := data[i+1-zeroAt]; data[i+zeroAt] != 0 || char < '\t' {
			return false
		}
	}
	return true
}

func undefinedInWindows1252(b byte) bool {
	return charmap.Windows1252.DecodeByte(b) == utf8.RuneError
}

// mostlyUTF8 recognises UTF-8 with stray bytes in it, which are then kept as they are.
func mostlyUTF8(data []byte) bool {
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if data = data[size:]; size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
	}
	return balance >= 0
}
