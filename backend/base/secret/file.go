package secret

import (
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/base/textfile"
)

var (
	// assignment matches a setting of a dotenv, INI or YAML file, also one that is commented out. A quoted value may span lines.
	assignment = regexp.MustCompile(`(?m)^[\s#;-]*?(?:(?:export|set|declare -x)[ \t]+|\$env:|//\S*:)?([A-Za-z_][\w.-]*)[ \t]*(?:=|:[ \t])[ \t]*` +
		`(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|` + "`([^`]*)`" + `|(.*))`)
	jsonField     = regexp.MustCompile(`"([\w.-]+)"\s*:\s*"((?:[^"\\\n]|\\.)*)"`)
	netrcPassword = regexp.MustCompile(`(?:^|\s)password\s+(?:"([^"\n]*)"|(\S+))`)
	pemBlock      = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)(?:-----END [A-Z0-9 ]+-----|\z)`)
	encodedLine   = regexp.MustCompile(`^[A-Za-z0-9+/]+={0,2}$`)
	notSecret     = regexp.MustCompile(`(?i)^(?:|true|false|null|none|on|off|yes|no|\d{1,3}[a-z]?)$`)
	comment       = regexp.MustCompile(`\s+#.*`)
	unescaper     = strings.NewReplacer(`\n`, "\n", `\r`, "", `\"`, `"`, `\\`, `\`, `\$`, "$", `\/`, "/")
)

// OfFile gives the secrets in the content of a key file.
func OfFile(path string, data []byte) Set {
	file, _ := textfile.Decode(data, "") // A binary file has no text to show.
	f, name := finder{file: path}, filepath.Base(path)
	switch text := strings.TrimSpace(file.Text); {
	case strings.HasSuffix(name, "netrc"):
		for _, match := range netrcPassword.FindAllStringSubmatch(text, -1) {
			f.add(name, match[1]+match[2])
		}
	case name == ".pgpass":
		for line := range strings.Lines(text) {
			if fields := strings.SplitN(strings.TrimSpace(line), ":", 5); len(fields) == 5 {
				f.add(name, fields[4])
			}
		}
	case filepath.Ext(name) == ".key" && !strings.ContainsAny(text, " \n"):
		f.add(name, text)
	case filepath.Ext(name) != ".pub":
		f.text(name, text)
	}
	return f.found
}

// ShortOnes gives the settings of a key file whose secret values are too short to look for alone, each with its name.
func ShortOnes(path string, data []byte) (found Set) {
	file, _ := textfile.Decode(data, "") // A binary file has no text to show.
	for line := range strings.Lines(file.Text) {
		line = strings.TrimSpace(line)
		settings := jsonField.FindAllStringSubmatchIndex(line, -1)
		if settings == nil {
			settings = assignment.FindAllStringSubmatchIndex(line, 1)
		}
		for _, at := range settings {
			group := 4 // Of the ways to quote a value, one has matched.
			for at[group] < 0 {
				group += 2
			}
			name, value := line[at[2]:at[3]], comment.ReplaceAllString(line[at[group]:at[group+1]], "")
			if lead := line[at[2]:at[group]]; isSecretName(name) && utf8.RuneCountInString(value) < Shortest && !notSecret.MatchString(value) && !placeholder.MatchString(value) {
				found = append(found, Secret{Value: lead + value, Mask: lead + maskFor(name), File: path})
			}
		}
	}
	return found
}

// text finds the secrets in settings of any usual form. name is for those that have none.
func (f *finder) text(name, text string) {
	for _, block := range pemBlock.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(block[1], "PRIVATE") && !strings.Contains(block[1], "SECRET") {
			continue
		}
		for line := range strings.FieldsSeq(unescaper.Replace(block[2])) {
			if encodedLine.MatchString(line) {
				f.add(name, line)
			}
		}
	}
	text = strings.ReplaceAll(pemBlock.ReplaceAllString(text, ""), "-----BEGIN ", "")
	for _, match := range jsonField.FindAllStringSubmatch(text, -1) {
		f.escaped(match[1], match[2])
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); encodedLine.MatchString(line) && isRandom(line) {
			f.add(name, line)
		} else if !assignment.MatchString(line) {
			f.within(name, line)
		} else if match := assignment.FindStringSubmatch(line); match[5] != "" {
			// Line by line, so that a quote left open does not swallow the settings after it.
			value := strings.TrimLeft(comment.ReplaceAllString(match[5], ""), `"'`)
			f.setting(match[1], value)
			if start, _, found := strings.Cut(value, "#"); found { // Some readers need no space before a comment.
				f.setting(match[1], start)
			}
		} else {
			f.quoted(match)
		}
	}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		if value := match[2] + match[3] + match[4]; strings.Contains(value, "\n") && !assignment.MatchString(value) {
			f.quoted(match)
		}
	}
}

func (f *finder) quoted(assigned []string) {
	f.escaped(assigned[1], assigned[2])
	f.setting(assigned[1], assigned[3]+assigned[4])
}

// escaped takes a value as it is written, and as a program gets it.
func (f *finder) escaped(name, value string) {
	f.setting(name, value)
	if plain := unescaper.Replace(value); plain != value {
		f.setting(name, plain)
	}
}
