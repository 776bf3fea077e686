package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"

	"sidepocket/backend/core/agent"
)

const codeWord = `\b(?:code|otp|2fa|token|c[oó]digo|codice|kod)\b|код|验证码|驗證碼|校验码|コード|인증번호`

var (
	mentionsCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + codeWord + `|` + passwordWord) })
	otherCode    = regexp.MustCompile(`(?i)\b(?:qr|bar|zip|postal|post|area|country|source|error|exit)[ -]code`)
	// codeLike is digits in groups, or letters and digits that dashes may join.
	codeLike = regexp.MustCompile(`\b(?:\d{2,4}(?:[ -]\d{2,4})+|\d(?: \d){3,}|[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*)\b`)
	// filler is what people put around a code, and that asks for nothing else.
	filler = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + codeWord + `|` + passwordWord + `|\b(?:it|that|here)['’]s\b|\b(?:i|just|have|received|they|sent|was|says|the|my|your|it|is|its|this|that|here|you|go|use|try|enter|type|got|` +
			`ok|okay|sure|please|thanks|new|sms|verification|security|der|das|ist|le|est|el|es)\b|[是为は]|です|[\s\pP]`)
	})
	// usualCode is a number that is more likely a code than anything else: one of six digits, or one that opens the text.
	usualCode = regexp.MustCompile(`(?:^|[^\d/])\d{3}[ -]?\d{3}(?:$|[^\d -]|[ -](?:$|\D))|^\d{4,8}\b`)
	capitals  = regexp.MustCompile(`^[A-Z]{5,}$|^[A-Z]{3,}(?:-[A-Z]{3,})+$`)
)

// Mentioned reports whether a text speaks of a code or a password. A QR code is neither.
func Mentioned(text string) bool {
	return mentionsCode().MatchString(otherCode.ReplaceAllString(text, ""))
}

// WantedBy reports whether a question is one that a code or a password would answer.
func WantedBy(question *agent.Question) bool {
	return question != nil && question.Kind == agent.Authorisation && question.Capability != "permission" &&
		(slices.Contains([]string{"sms", "2fa", "oauth", "biometric", "unlock", "payment", "unknown"}, question.Capability) || Mentioned(question.Text))
}

// ReadReply judges what a person wrote while a question wanted a secret. It gives the secret when the text is that and
// nothing more. doubtful is true when it seems to hold one, but may mean something else too. Any other text is a message.
func ReadReply(question *agent.Question, text string) (secret string, doubtful bool) {
	text = strings.TrimSpace(text)
	wantsPassword := question.Capability == "oauth" || mentionsPassword.MatchString(question.Text)
	oneWord := !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Hangul)
	})
	named := Named(text, Possible)
	if wantsPassword && oneWord && len(named) == 0 && Resembles(text) {
		return text, false
	}
	narrow := width.Narrow.String(text)
	codes := slices.DeleteFunc(codeLike.FindAllString(narrow, -1), func(word string) bool {
		return len(word) <= shortest || !strings.ContainsFunc(word, unicode.IsDigit)
	})
	alone := func(part string) bool {
		return filler().ReplaceAllString(strings.Replace(narrow, part, " ", 1), "") == ""
	}
	switch {
	case len(named) == 1 && alone(named[0]) && (len(codes) != 1 || !strings.Contains(codes[0], named[0])):
		// Nothing says whether a mark at the end belongs to the password or to the sentence.
		if strings.HasSuffix(text, named[0]) {
			return named[0], false
		}
	case len(codes) == 1 && alone(codes[0]) && (!wantsPassword || strings.HasSuffix(narrow, codes[0])):
		return strings.ReplaceAll(codes[0], " ", ""), false
	}
	word := oneWord && len(text) > shortest && !notAValue().MatchString(strings.TrimRight(text, sentenceEnd))
	return "", len(named) > 0 || (len(codes) > 0 && (Mentioned(text) || usualCode.MatchString(narrow))) || (word && (wantsPassword || Resembles(text) || capitals.MatchString(text)))
}
