package textfile_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/fault"
	"sidepocket/backend/testkit"
	"sidepocket/backend/textfile"
)

func TestEveryFormReadsTheSame(t *testing.T) {
	for name, saved := range map[string]string{
		"UTF-8":             "café\nb\n",
		"BOM and CRLF":      "\xef\xbb\xbfcafé\r\nb\r\n",
		"CR":                "café\rb\r",
		"Windows-1252":      "caf\xe9\nb\n",
		"UTF-16 LE":         "\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00b\x00\n\x00",
		"UTF-16 BE":         "\xfe\xff\x00c\x00a\x00f\x00\xe9\x00\n\x00b\x00\n",
		"UTF-16 LE, no BOM": "c\x00a\x00f\x00\xe9\x00\n\x00b\x00\n\x00",
	} {
		t.Run(name, func(t *testing.T) {
			text, form, err := textfile.Decode([]byte(saved))
			testkit.Check(t, err)
			testkit.Equal(t, text, "café\nb\n")
			testkit.Equal(t, string(testkit.Must(form.Encode(text))(t)), saved)
		})
	}
}

func TestAStrayByteLeavesUTF8AsItIs(t *testing.T) {
	text, form, err := textfile.Decode([]byte("café \xff"))
	testkit.Check(t, err)
	testkit.Equal(t, string(testkit.Must(form.Encode(text+" résumé"))(t)), "café \xff résumé")
}

func TestWhatDecodesEncodesToTheSameBytes(t *testing.T) {
	pieces := []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "a", "a\x00", "\r", "\n", "\r\n", "é", "\x81", "\xe9", "\x00\xd8", "\n\x00"}
	testkit.Property(t, func(t *rapid.T) {
		saved := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), ""))
		text, form, err := textfile.Decode(saved)
		if errors.Is(err, textfile.ErrBinary) {
			return
		}
		if again, err := form.Encode(text); err != nil || !bytes.Equal(again, saved) {
			t.Fatalf("%q became %q (%v)", saved, again, err)
		}
	})
}

func TestReadJSON(t *testing.T) {
	var into struct{ Name string }
	read := func(content string) error {
		return textfile.ReadJSON(testkit.WriteFile(t, t.TempDir(), "a.json", content), &into)
	}
	testkit.Check(t, read("\xef\xbb\xbf{\r\n// mine\r\n\"NAME\": \"x\",\r\n} // end"))
	testkit.Equal(t, into.Name, "x")
	testkit.Fault(t, read("{\n\"name\": 1\n}"), fault.Invalid, "a.json, line 2", "must be text")
	testkit.Fault(t, read(strings.Repeat("[", 1<<20)), fault.Invalid, "levels deep")

	unquoted := read("{\n\n\"name\": sk-secret\n}")
	testkit.Fault(t, unquoted, fault.Invalid, "a.json, line 3")
	testkit.Lacks(t, unquoted.Error(), "secret")
}
