package telegram

import (
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func TestMarkdownBecomesStylesAndNeverMarkup(t *testing.T) {
	got := markdown("# 😀 Plan\r\nRun `a<b` **now**, 2 ** 3 ** 4, [bank](http://x.test)\n```sh\necho '**'\n```").split(maxText)[0]
	testkit.Equal(t, got.Text, "😀 Plan\nRun a<b now, 2 ** 3 ** 4, [bank](http://x.test)\necho '**'")
	var styled []string
	for _, entity := range got.Entities {
		styled = append(styled, string(entity.Type)+" "+string(utf16.Decode(utf16.Encode([]rune(got.Text))[entity.Offset:entity.Offset+entity.Length])))
	}
	testkit.Equal(t, styled, []string{"bold 😀 Plan", "code a<b", "bold now", "pre echo '**'"})
}

func TestSplittingKeepsEveryCharacterWithinTheLimit(t *testing.T) {
	bits := rapid.SampledFrom([]string{"a", "word", "😀", "你", " ", "\n", "`", "**", "\n```\n", "# ", "<b>", "&"})
	testkit.Property(t, func(t *rapid.T) {
		checkSplit(t, strings.Join(rapid.SliceOf(bits).Draw(t, "source"), ""), rapid.IntRange(2, 20).Draw(t, "limit"))
	})
}

func FuzzMarkdown(f *testing.F) {
	f.Add("# 😀 Plan\r\nRun `a<b` **now**\n```sh\necho\n```", uint8(5))
	f.Fuzz(func(t *testing.T, source string, limit uint8) {
		checkSplit(t, strings.ToValidUTF8(source, ""), int(limit)+2)
	})
}

func checkSplit(t rapid.TB, source string, limit int) {
	styled := markdown(source)
	var whole, joined string
	for _, each := range styled {
		whole += each.words
	}
	for _, each := range styled.split(limit) {
		length := len(utf16.Encode([]rune(each.Text)))
		if joined += each.Text; length > limit || strings.TrimSpace(each.Text) == "" {
			t.Fatalf("Telegram would refuse %q", each.Text)
		}
		for _, entity := range each.Entities {
			if entity.Offset < 0 || entity.Length <= 0 || entity.Offset+entity.Length > length {
				t.Fatalf("%v lies outside %q", entity, each.Text)
			}
		}
	}
	if strings.Join(strings.Fields(joined), "") != strings.Join(strings.Fields(whole), "") {
		t.Fatalf("%q became %q", whole, joined)
	}
}

func TestTheTokenGoesOnlyOverTLSOrLoopback(t *testing.T) {
	for _, good := range []string{"https://api.telegram.org", "http://127.0.0.1:8081/", "http://localhost:8081"} {
		testkit.Check(t, checkBaseURL(good))
	}
	for _, bad := range []string{"", "api.telegram.org", "http://example.test", "https://a:b@example.test", "https://example.test?x=", "https://example.test?"} {
		testkit.Fault(t, checkBaseURL(bad), fault.Invalid, "https")
	}
}
