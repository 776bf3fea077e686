package textfile_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/testkit"
)

func FuzzReplace(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbfa\r\nb\xff\nc"), uint8(0), "a\nb", "x\ny\nb")
	f.Add([]byte("\xff\xfea\x00\n\x00"), uint8(0), "a", "é")
	f.Add([]byte("\x82\xa0\rb"), uint8(1), "b", "い\n")
	f.Add([]byte("\xc20\x81"), uint8(0), "0", "")
	f.Add([]byte("a"), uint8(3), "a", "\x1b[0m")
	f.Fuzz(func(t *testing.T, data []byte, choice uint8, old, text string) {
		encoding := []string{"", "shift_jis", "windows-1252", "iso-2022-jp"}[choice%4]
		file, err := textfile.Decode(data, encoding)
		if err != nil {
			return
		}
		if same := testkit.Must(file.Rewrite(file.Text))(t); !bytes.Equal(same, data) {
			t.Fatalf("no change gave %q", same)
		}
		// A CR, a NUL or a byte order mark in new text changes how the file is read.
		if old == "" || !utf8.ValidString(old) || !utf8.ValidString(text) || strings.ContainsAny(old+text+file.Text, "\r\x00\ufeff") {
			return
		}
		switch changed, err := file.Replace(old, text); {
		case err != nil:
		case file.BadLine > 0 && file.IsUTF8(): // Two stray bytes that meet may form a character, so bytes are compared.
			if !bytes.Contains(data, []byte("\r")) && !strings.Contains(old, "\ufffd") {
				testkit.Equal(t, string(changed), strings.ReplaceAll(string(data), old, text))
			}
		default:
			testkit.Equal(t, testkit.Must(textfile.Decode(changed, encoding))(t).Text, strings.ReplaceAll(file.Text, old, text))
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, "//", null]}`)
	f.Add("{/* a */ \"b\": 1,} // c")
	f.Fuzz(func(t *testing.T, text string) {
		var got, want any
		err := textfile.ParseJSON("a.json", text, &got)
		if json.Unmarshal([]byte(text), &want) == nil && strings.Count(text, "[")+strings.Count(text, "{") <= 100 {
			testkit.Equal(t, []any{got, err}, []any{want, nil})
		} else if err != nil {
			testkit.Fault(t, err, fault.Invalid, "a.json")
		}
	})
}
