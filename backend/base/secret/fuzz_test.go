package secret

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// shows reports whether a value is whole outside the masks.
func shows(masked, value string) bool {
	return slices.ContainsFunc(anyMask.Split(masked, -1), func(part string) bool { return strings.Contains(part, value) })
}

func FuzzKeyFile(f *testing.F) {
	f.Add("export PASS='a b' # c\nURL=https://u:walnut-walnut@h/?sig=otter-otter-1\n{\"token\": \"heron\\/heron-22\"}\nA=\"open", uint8(0))
	f.Add("-----BEGIN PRIVATE KEY-----\nabcdabcdabcdabcd\nmachine a password walnut-walnut", uint8(1))
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		name := []string{".env", "a.pem", ".netrc", ".pgpass", "a.key"}[choice%5]
		found := append(OfFile(name, []byte(text)), ShortOnes(name, []byte(text))...)
		masked := found.Mask(text)
		for _, each := range found {
			if each.Value == "" || shows(masked, each.Value) {
				t.Fatalf("%q shows in %q", each.Value, masked)
			}
		}
		// Nothing before a setting hides it, but for a block of PEM or another encoding.
		const key = "marmalade-4711-otter"
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") && !strings.Contains(text, "-----BEGIN ") &&
			shows(OfFile(".env", []byte(text+"\nAPI_KEY="+key)).Mask(key), key) {
			t.Fatal("the last setting was missed")
		}
	})
}

func FuzzMask(f *testing.F) {
	f.Add("abababababab", "ab", "a…b", uint8(4))
	f.Fuzz(func(t *testing.T, value, before, after string, size uint8) {
		if len(value) < Shortest {
			return
		}
		set, text := Set{{Value: value, Mask: maskFor("KEY")}}, before+value+after
		for _, masked := range []string{set.Mask(text), streamed(set, text, int(size)+1)} {
			if shows(masked, value) || !strings.Contains(masked, maskFor("KEY")) {
				t.Fatalf("got %q", masked)
			}
		}
		if !strings.Contains(before, value) && !strings.Contains(before, "…") && set.Mask(before) != before {
			t.Fatalf("text with no secret became %q", set.Mask(before))
		}
	})
}

func FuzzEncoded(f *testing.F) {
	f.Add("walnut-walnut?>", "kim:", "\n", uint8(4), uint8(7))
	f.Fuzz(func(t *testing.T, value, before, after string, size, width uint8) {
		if utf8.RuneCountInString(value) < Shortest {
			return
		}
		set := Set{New(value, maskFor("KEY"), "")}
		for _, encode := range []func([]byte) string{base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString, hex.EncodeToString} {
			text := wrapped(encode([]byte(before+value+after)), int(width)+1, "\n")
			for _, masked := range []string{set.Mask(text), streamed(set, text, int(size)+1)} {
				if !strings.Contains(masked, maskFor("KEY")) || set.Mask(masked) != masked && !strings.Contains(maskFor("KEY"), value) {
					t.Fatalf("%q is shown as %q", text, masked)
				}
			}
		}
	})
}
