package secret

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/safetext"
)

const token, other = "q7Lm2xVb9TzR4kWp8NcY", "correct horse battery"

func values(s Set) string {
	var all []string
	for _, each := range s {
		all = append(all, each.Value)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), " | ")
}

func TestWhatIsSecretInAVariable(t *testing.T) {
	for pair, want := range map[string]string{
		"GH_TOKEN=" + token:                                       token,
		"DB_PASS=twelve-chars":                                    "twelve-chars",
		"DB_PASS=eleven-char":                                     "",
		"AUTHORIZATION=Bearer " + token:                           "Bearer " + token + " | " + token,
		"AWS_SECRET_ACCESS_KEY=/" + token:                         "/" + token,
		"DATABASE_URL=postgres://me:" + token + "@db/x":           token,
		"DATABASE_URL=mysql://me:long%40password@db/x":            "long%40password | long@password",
		"CACHE=redis://:pw@db":                                    "redis://:pw@db",
		"SENTRY_DSN=https://" + token + "@sentry.example/1":       token,
		"MAPS=https://maps.example/v1?zoom=2&api_key=" + token:    token,
		"SLACK_WEBHOOK=https://hooks.example/T01/" + token:        token,
		"DB=Server=db;User Id=me;Password=" + token + ";":         token,
		"FLAGS=-v --with ghp_" + token:                            "ghp_" + token,
		`CONFIG={"user":"somebody-long","token":"` + token + `"}`: token,
	} {
		if name, value, _ := strings.Cut(pair, "="); values(OfVariable(name, value)) != want {
			t.Errorf("%s: got %q, want %q", pair, values(OfVariable(name, value)), want)
		}
	}
	for pair := range strings.FieldsSeq(`NODE_ENV=development-local SSH_AUTH_SOCK=/tmp/ssh-XXq7Lm2xVb9T/agent.1 PWD=/home/kim/project TLS_KEY=/etc/ssl/private/site
		SIGNING_KEY=C:\Users\Kim\signing GOOGLE_APPLICATION_CREDENTIALS=service-account.json AUTH_URL=https://login.example.com/oauth2/authorize
		SESSION_COOKIE_NAME=my_application_session AUTH_PROVIDER=google-oauth2 API_KEY=your-api-key-here API_KEY=${THE_OTHER_KEY} tokenFile=somewhere-else
		GIT_COMMIT=9b7d7a81c5ce30af537ae2bd4f3cc97cc3d4e720 SITE=https://shop.example.com/products BUCKET=my-company-assets-2024-eu-west-1
		CLASS=com.example.MyApplicationFactory`) {
		name, value, _ := strings.Cut(pair, "=")
		if got := values(append(OfVariable(name, value), OfFile(".env", []byte(pair))...)); got != "" {
			t.Errorf("%s: got %q", pair, got)
		}
	}
}

func TestWhatIsSecretInAKeyFile(t *testing.T) {
	const line1, line2 = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "AQ8AMIIBCgKC+w=="
	pem := "-----BEGIN PRIVATE KEY-----\n" + line1 + "\n" + line2 + "\n-----END PRIVATE KEY-----\n"
	for _, each := range [][3]string{
		{".env", "\uFEFFAPI_KEY=hunter2-hunter2\r\nPORT=80\r\n", "hunter2-hunter2"},
		{".env", "\xff\xfeK\x00E\x00Y\x00=\x00" + strings.Join(strings.Split("hunter2-hunter2", ""), "\x00") + "\x00", "hunter2-hunter2"},
		{".env", "  export API_KEY = \"hunter2-hunter2\" # live\n", "hunter2-hunter2"},
		{".env", "A='it is open\nAPI_KEY='hunter2-hunter2'\n", "hunter2-hunter2"},
		{".env", "# OLD_KEY=hunter2-hunter2 # revoked?\n# a long remark about nothing\n", "hunter2-hunter2"},
		{".env", "KEY=\"hunter2-hunter2\nand-a-second-line\"\n", "and-a-second-line | hunter2-hunter2"},
		{".env", "STRIPE=" + token, token},
		{".env", "TLS=\"" + pem + "\"\nKEY=hunter2-hunter2", line2 + " | " + line1 + " | hunter2-hunter2"},
		{".env", "TLS=\"" + strings.ReplaceAll(pem, "\n", `\n`) + `"`, line2 + " | " + line1},
		{"site.pem", "-----BEGIN CERTIFICATE-----\n" + token + "\n-----END CERTIFICATE-----\n" + pem, line2 + " | " + line1},
		{"master.key", "0123456789abcdef\n", "0123456789abcdef"},
		{"credentials", "[default]\nregion = ap-southeast-2\naws_secret_access_key = hunter2-hunter2\n", "hunter2-hunter2"},
		{"config", "users:\n- name: administrator\n  user:\n    token: hunter2-hunter2\n", "hunter2-hunter2"},
		{"auth.json", `{"a":{"type":"api_key","key":"hunter2-hunter2"}}`, "hunter2-hunter2"},
		{".npmrc", "//registry.example/:_authToken=hunter2-hunter2", "hunter2-hunter2"},
		{".netrc", "machine api.example.com login kim password hunter2-hunter2", "hunter2-hunter2"},
		{".pgpass", "db.example.com:5432:*:kim:hunter2-hunter2", "hunter2-hunter2"},
		{".git-credentials", "https://kim:hunter2-hunter2@example.com", "hunter2-hunter2"},
		{"store.p12", "\x30\x00KEY=hunter2-hunter2", ""},
	} {
		if got := values(OfFile(each[0], []byte(each[1]))); got != each[2] {
			t.Errorf("%s with %q: got %q, want %q", each[0], each[1], got, each[2])
		}
	}
}

func TestNoCutAndNoPauseShowsASecret(t *testing.T) {
	set := slices.Concat(OfVariable("A_KEY", token), OfVariable("B_KEY", other), OfVariable("C_KEY", token[8:]+"-tail"))
	text := "one " + token + token + " two " + other + ", " + token + "-tail; correct hor"
	want := "one [masked secret: A_KEY][masked secret: A_KEY] two [masked secret: B_KEY], [masked secret: A_KEY][masked secret: C_KEY]; correct hor"
	if got := set.Mask(text); got != want {
		t.Errorf("got %q", got)
	}
	leaks := func(shown string) bool {
		for i := range len(token) - harmless {
			if strings.Contains(shown, token[i:i+harmless+1]) {
				return true
			}
		}
		return strings.Contains(shown, "horse") || strings.Contains(shown, "battery")
	}
	for size := 1; size <= len(text); size++ {
		stream, shown := Stream{Set: set}, ""
		for piece := range slices.Chunk([]byte(text+"\n"), size) {
			shown += stream.Next(string(piece))
		}
		if shown += stream.End(); leaks(shown) || !strings.HasSuffix(shown, "; correct hor\n") || strings.Count(shown, maskStart) != 5 {
			t.Errorf("in pieces of %d: %q", size, shown)
		}
	}
	for cut, want := range map[string]string{
		safetext.Line("a "+token, 14): "a [masked secret: A_KEY]…",
		safetext.Middle(token, 12):    "[masked secret: A_KEY]\n[… 8 bytes left out …]\n[masked secret: A_KEY]",
		"…" + other[5:] + "!":         "…[masked secret: B_KEY]!",
		"a guess: " + token[:5] + "…": "a guess: " + token[:5] + "…",
	} {
		if got := set.Mask(cut); got != want {
			t.Errorf("%q is shown as %q", cut, got)
		}
	}
	for piece, want := range map[string]string{"got " + token[:15]: "got [masked secret: A_KEY]", "is correct": "is correct"} {
		stream := Stream{Set: set}
		if got := stream.Next(piece) + stream.End(); got != want {
			t.Errorf("%q ends as %q", piece, got)
		}
	}
}

// streamed masks a text that comes in pieces of a size.
func streamed(set Set, text string, size int) (shown string) {
	stream := Stream{Set: set}
	for piece := range slices.Chunk([]byte(text), size) {
		shown += stream.Next(string(piece))
	}
	return shown + stream.End()
}

// wrapped breaks a text into lines of a width.
func wrapped(text string, width int, lineBreak string) (lines string) {
	for line := range slices.Chunk([]byte(text), width) {
		lines += string(line) + lineBreak
	}
	return lines
}

func TestAnEncodedSecretIsMasked(t *testing.T) {
	const value, mask = `s3?>~ é/"&(k)~~~???9`, "[masked secret: KEY]"
	set := OfVariable("KEY", value)
	cases := map[string]string{
		`s3?>~ é/\"&(k)~~~???9`:                           mask,
		`s3?\u003e~ é/\"\u0026(k)~~~???9`:                 mask,
		`s3?>~ \u00e9/\"&(k)~~~???9`:                      mask,
		`s3?>~ \u00e9\/\"&(k)~~~???9`:                     mask,
		"s3%3F%3E~+%C3%A9%2F%22%26%28k%29~~~%3F%3F%3F9":   mask,
		"s3%3F%3E~%20%C3%A9%2F%22%26%28k%29~~~%3F%3F%3F9": mask,
		"s3%3F%3E~%20%C3%A9%2F%22%26(k)~~~%3F%3F%3F9":     mask,
		"s3%3F%3E~%20%C3%A9/%22%26%28k%29~~~%3F%3F%3F9":   mask,
		fmt.Sprintf("%x0a", value):                        mask + "0a",
		fmt.Sprintf(" % X\n", value):                      " " + mask + "\n",
	}
	// What is left holds the neighbours, and a few bits of the first and the last letter.
	for before, want := range map[string]string{"": mask, "kim:": "a2ltOn" + mask + "Q==", "user:": "dXNlcjp" + mask + "k="} {
		for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			encoded := alphabet.EncodeToString([]byte(before + value))
			cases[encoded], cases[strings.TrimSpace(wrapped(encoded, 19, "\r\n  "))] = want, want
		}
	}
	for text, want := range cases {
		if got := set.Mask(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
		for size := 1; size < len(text); size++ {
			if got := streamed(set, text, size); !strings.Contains(got, mask) || len(got) > len(want)+2*harmless {
				t.Errorf("%q in pieces of %d: %q", text, size, got)
			}
		}
	}
	if got := set.Mask(safetext.Line(fmt.Sprintf("%x", value), 30)); got != mask+"…" {
		t.Errorf("a cut shows %q", got)
	}
	if got := (Set{New("1234", "[PIN]", "")}).Mask("31323334 MTIzNA== 12 34 1234"); got != "31323334 MTIzNA== 12 34 [PIN]" {
		t.Errorf("with a short value: %q", got)
	}
}

func TestAStreamHoldsLittleBackForAnEncodedSecret(t *testing.T) {
	stream := Stream{Set: OfVariable("KEY", token)}
	for _, piece := range []string{"Listening on port 7137\n", "71374c6d" + strings.Repeat("\n", 2*widestGap)} { // The token starts so in hex.
		if got := stream.Next(piece); got != piece || len(stream.open) > widestGap {
			t.Errorf("%q is shown as %q, and %d bytes are kept", piece, got, len(stream.open))
		}
	}
}

// BenchmarkMask has a command's output pass a usual number of secrets.
func BenchmarkMask(b *testing.B) {
	var stream Stream
	for i := range 20 {
		stream.Set = append(stream.Set, OfVariable("KEY", fmt.Sprint(token[i%8:], i))...)
	}
	piece := strings.Repeat("ok   example.com/shop/cart 0.412s coverage: 71.3% of statements\n", 500)
	b.SetBytes(int64(len(piece)))
	for b.Loop() {
		stream.Next(piece)
	}
}
