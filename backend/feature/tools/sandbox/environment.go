package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/secret"
	"sidepocket/backend/base/textfile"
)

var (
	// outward matches the variables that lead to the computer's sockets and folders, and those that the sandbox sets itself.
	outward   = regexp.MustCompile(`(?i)^(?:DBUS_\w+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_(?:RUNTIME_DIR|CACHE_HOME)|\w*_PROXY|ADB_SERVER_SOCKET|ANDROID_ADB_SERVER_\w+|GIT_CONFIG_(?:COUNT|PARAMETERS|KEY_\w+|VALUE_\w+)|TMP|TEMP)$`)
	signIn    = regexp.MustCompile(`(?i)(https?://)[^/\s]+@`)
	configKey = regexp.MustCompile(`([\w-]+)"?\s*[=:\s]\s*(.*)`)
	// innerKey matches a key that is not its line's first word: after a registry's address, or in an inline table.
	innerKey = regexp.MustCompile(`/:([\w-]+)|[{,]\s*["']?([\w-]+)["']?\s*[=:]`)
	heading  = regexp.MustCompile(`^\[(?:"(?:\\.|[^"\\\n])*"|[^\]"\n])*\]+`)
	// wholeLine matches a line with those that carry its value on: after a backslash, in triple quotes, or indented below a bare key.
	wholeLine = regexp.MustCompile(`(?:.*\\\r?\n)*(?:.*=[ \t]*(?:"""(?s:.*?)"""|'''(?s:.*?)''').*|.*[:=][ \t>|+-]*(?:\r?\n[ \t]+[^\s:]+(?::\S+)?[ \t\r]*(?m:$))+|.*)\n?`)
)

func withoutSecretVariables(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return outward.MatchString(name) || secret.InVariable(name, value)
	})
}

// withoutSecrets takes the sign-ins out of a file of settings.
func withoutSecrets(text string) string {
	var kept strings.Builder
	for _, line := range wholeLine.FindAllString(signIn.ReplaceAllString(text, "$1"), -1) {
		// Git lets a setting follow its section's heading on the same line.
		if section := heading.FindString(line); !hasSecretSetting(line[len(section):]) {
			kept.WriteString(line)
		} else if section != "" {
			kept.WriteString(section + "\n")
		}
	}
	return kept.String()
}

func hasSecretSetting(lines string) bool {
	return slices.ContainsFunc(strings.Split(lines, "\n"), isSecretSetting)
}

func isSecretSetting(line string) bool {
	name, value, _ := strings.Cut(line, "=")
	if match := configKey.FindStringSubmatch(line); match != nil && value == "" {
		name, value = match[1], match[2]
	}
	names := []string{name}
	for _, match := range innerKey.FindAllStringSubmatch(line, -1) {
		names = append(names, match[1]+match[2])
	}
	return slices.ContainsFunc(names, func(name string) bool {
		name = strings.ToLower(strings.TrimSpace(name))
		// A signing key is named by its public id.
		return !strings.Contains(name, "signingkey") &&
			(secret.InVariable(name, value) || strings.Contains(name, "extraheader") || strings.Contains(name, "npmauthident"))
	})
}

// addSettings shows the files that tell tools where their registries are.
func (d *draft) addSettings() error {
	for _, path := range expand(settingsFiles, d.places.Home, d.env) {
		text, err := textfile.Read(path)
		switch clean := withoutSecrets(text); {
		case err != nil:
		case clean == text:
			d.add(mayRead, path)
		case canSubstitute && !slices.Contains(d.Access.Read, path):
			if err := d.substitute(path, clean); err != nil {
				return err
			}
		}
	}
	return nil
}

// substitute shows other text at a path.
func (d *draft) substitute(path, text string) error {
	dir, err := d.box.keep(map[string]string{"file": text}, 0o600)
	d.rules = append(d.rules, rule{path, mayRead, filepath.Join(dir, "file")})
	return err
}

// keep gives a folder that holds these files. It is named by them, so it is written once, and never under a running command.
func (b *box) keep(files map[string]string, mode os.FileMode) (string, error) {
	dir := filepath.Join(b.dir, fmt.Sprintf("files-%.12x", sha256.Sum256(fmt.Appendf(nil, "%q%d", files, mode))))
	if exists(dir) {
		return dir, nil
	}
	fresh, err := os.MkdirTemp(b.dir, "new")
	for name, text := range files {
		if path := filepath.Join(fresh, name); err == nil {
			err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), mode))
		}
	}
	if err == nil && os.Rename(fresh, dir) != nil { // Another command was quicker.
		err = os.RemoveAll(fresh)
	}
	return dir, err
}
