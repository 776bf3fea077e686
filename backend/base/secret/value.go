package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	// aboutSecret matches the name of a setting that only says where a secret is, or how it is used.
	aboutSecret = regexp.MustCompile(`(?:(?i:(?:^|[^a-z])` + aboutWords + `)|[a-z](?:File|Path|Name|Type|Domain))$`)
	// identifier matches the name of a value that is random and public.
	identifier  = regexp.MustCompile(`(?i)(?:id|sha\d*|commit|revision|digest|checksum|version|fingerprint)$`)
	placeholder = regexp.MustCompile(`(?i)^(?:\$\{\w+\}|\$(?-i:[A-Z_]+)|<[^<>]*>|your[-_ ][a-z_ -]*)$`)
	// fieldName matches what a program calls a secret, as in TOKEN_KEY=access_token.
	fieldName = regexp.MustCompile(`(?i)^(?:authorization|(?:x-)?(?:access|refresh|auth|session|csrf|api)[_-]?(?:token|key))$`)
	rooted    = regexp.MustCompile(`^(?:/|~/|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\|\$\{?(?:HOME|PWD)\}?/)[\pL\pN_ ./\\:@~+-]*$`)
	fileName  = regexp.MustCompile(`^[\w./\\-]+\.(?:json|pem|key|p8|p12|pfx|jks|keystore|crt|pub|txt|ya?ml|toml|sock)$`)
	address   = regexp.MustCompile(`^[A-Za-z][\w+.:-]*://`)
	userInfo  = regexp.MustCompile(`://([^/@\s:]*)(?::([^/\s]+))?@`)
	// parameter matches a field of a query or of a connection string.
	parameter = regexp.MustCompile(`(?:^|[?&; ])([\w.-]+)=([^&;\s]+)`)
	longWord  = regexp.MustCompile(`[\w+/-]{20,}`)
	digitTurn = regexp.MustCompile(`[0-9]+[A-Za-z]`)
	caseTurn  = regexp.MustCompile(`[a-z][A-Z]`)
)

const aboutWords = `(?:file|path|dir|sock|name|user|username|email|domain|host|provider|backend|method|mode|type|prefix|algorithm|issuer|audience|region|scopes?|header|table|field|param|route)`

// OfVariable gives the secrets in a variable's value.
func OfVariable(name, value string) Set {
	var f finder
	f.setting(name, value)
	return f.found
}

// finder collects secrets. In a key file, a value that looks random is one under any name.
type finder struct {
	file  string
	found Set
}

func isSecretName(name string) bool {
	return secretName.MatchString(name) && !harmlessName.MatchString(name) && !aboutSecret.MatchString(name)
}

func (f *finder) setting(name, value string) {
	value = strings.TrimSpace(value)
	named := isSecretName(name)
	switch {
	case len(value) < Shortest, placeholder.MatchString(value), fieldName.MatchString(value):
	case strings.Contains(value, "-----BEGIN "), value[0] == '{' && strings.Contains(value, `":`):
		f.text(name, strings.ReplaceAll(value, `\n`, "\n"))
	case strings.Contains(value, "\n"):
		for line := range strings.Lines(value) {
			f.setting(name, line)
		}
	case address.MatchString(value):
		f.address(name, value, named)
	case fileName.MatchString(value), rooted.MatchString(value) && (!named || longWord.FindString(value) != value || !isRandom(value)):
	case named:
		f.add(name, value)
		if scheme, token, _ := strings.Cut(value, " "); slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
			f.add(name, token)
		}
	case f.file != "" && !strings.ContainsAny(value, " ;") && isRandom(value) && !identifier.MatchString(name) && !aboutSecret.MatchString(name):
		f.add(name, value)
	default:
		f.within(name, value)
	}
}

// address finds what is secret in a URL, and leaves the rest to be read.
func (f *finder) address(name, value string, named bool) {
	f.within(name, value)
	if parsed, err := url.Parse(value); err == nil && (named || f.file != "") {
		for part := range strings.SplitSeq(parsed.EscapedPath(), "/") {
			if isRandom(part) || (len(part) >= 20 && strings.Contains(strings.ToLower(name), "webhook")) {
				f.add(name, part)
			}
		}
	}
}

// within finds the secrets that are a part of a value.
func (f *finder) within(name, value string) {
	for _, match := range userInfo.FindAllStringSubmatch(value, -1) {
		switch user, password := match[1], match[2]; {
		case placeholder.MatchString(password):
		case len(password) >= Shortest:
			f.addEscaped(name, password)
		case len(user) >= 20:
			f.add(name, user)
		case password != "": // Too short to look for alone.
			f.add(name, value)
		}
	}
	for _, match := range parameter.FindAllStringSubmatch(value, -1) {
		if field := match[1]; (secretName.MatchString(field) && !aboutSecret.MatchString(field) || field == "sig" || strings.HasSuffix(field, "Key")) &&
			!rooted.MatchString(match[2]) && !placeholder.MatchString(match[2]) {
			f.addEscaped(name, match[2])
		}
	}
	for _, token := range prefixed.FindAllString(value, -1) {
		f.add(name, token)
	}
}

func (f *finder) addEscaped(name, value string) {
	if plain, err := url.PathUnescape(value); err == nil && plain != value {
		f.add(name, plain)
	}
	f.add(name, value)
}

func (f *finder) add(name, value string) {
	if utf8.RuneCountInString(value) >= Shortest {
		f.found = append(f.found, New(value, maskFor(name), f.file))
	}
}

// isRandom tells a generated value from words by how often it turns from digits to letters, or from small letters to capitals.
func isRandom(value string) bool {
	return slices.ContainsFunc(longWord.FindAllString(value, -1), func(word string) bool {
		return strings.Count(word, "-")+strings.Count(word, "_") <= len(word)/10 &&
			(len(digitTurn.FindAllString(word, 3)) == 3 || len(caseTurn.FindAllString(word, -1)) > len(word)/6)
	})
}
