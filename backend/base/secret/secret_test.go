package secret

import (
	"strings"
	"testing"
)

func TestWhichVariablesLookSecret(t *testing.T) {
	for want, pairs := range map[bool]string{
		true: "AWS_SECRET_ACCESS_KEY=x GH_TOKEN=x PGPASSWORD=x DB_PASS=x DB_PW=x MNEMONIC=x MYSQL_PWD=x npm_config__authToken=x apiKey=x SENTRY_DSN=x BW_SESSION=x SSH_AUTH_SOCK=/x " +
			"DATABASE_URL=postgres://me:pw@db/x MINE=ghp_" + strings.Repeat("a", 36),
		false: "PATH=/bin PWD=/x GIT_AUTHOR_NAME=Kim KEYBOARD=us TOKENIZERS_PARALLELISM=false DESKTOP_SESSION=gnome GOPROXY=https://proxy.example/x " +
			"REMOTE=ssh://git@example.com/x COMPASS=north",
	} {
		for pair := range strings.FieldsSeq(pairs) {
			if name, value, _ := strings.Cut(pair, "="); InVariable(name, value) != want {
				t.Errorf("%s: want %t", pair, want)
			}
		}
	}
}

func TestAShortValueIsMaskedAfterItsName(t *testing.T) {
	for text, want := range map[string]string{
		`DB={"user":"ann","password":"otter","token":"seal"}`: `DB={"user":"ann","password":"[masked secret: password]","token":"[masked secret: token]"}`,
		"PASS='otter'\nPWD=/\nKEY=\nTOKEN=seal # old":         "PASS='[masked secret: PASS]'\nPWD=/\nKEY=\nTOKEN=[masked secret: TOKEN] # old",
	} {
		if got := ShortOnes(".env", []byte(text)).Mask(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
