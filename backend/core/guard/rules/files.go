package rules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

// maxPath is longer than any path that a system opens. Longer words are text.
const maxPath = 4096

func isStream(text string) bool {
	return among("/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/zero /dev/random /dev/urandom", text)
}

// absolute gives the path that a word names, with its links not yet followed.
func (j *judge) absolute(w word) (string, bool) {
	text := folder.Native(w.text)
	switch {
	case !w.known || len(text) > maxPath:
		return "", false
	case j.leadsAway(text):
		return "", false
	case filepath.IsAbs(text):
		return text, true
	case strings.HasPrefix(w.text, "~/"): // Bash expands it after an = as well.
		return j.places.Home + text[1:], j.places.Home != ""
	}
	return j.dir + string(filepath.Separator) + text, j.dir != ""
}

// leadsAway notes a native path that the guard must not even look at.
func (j *judge) leadsAway(path string) bool {
	// Git Bash passes //F on as the option /F.
	remote := folder.IsRemote(j.places.Folder, path)
	if remote && strings.Contains(path[2:], `\`) {
		j.note(risky, "%s is on another computer or a device.", quote(path))
	}
	return remote
}

// resolve gives the file that a word names.
func (j *judge) resolve(w word) (string, bool) {
	file, ok := j.absolute(w)
	// Following links costs the square of a path's depth.
	if j.steps += strings.Count(w.text, "/") / 4; !ok || !j.spend() {
		return "", false
	}
	return folder.Resolve("", file), true
}

func (j *judge) reads(who string, words []word) {
	for _, w := range words {
		if w.known && isStream(w.text) {
			continue
		}
		if file, ok := j.resolve(w); ok {
			j.read(file, who)
		} else {
			j.note(acts, "What %s reads is not known in advance.", who)
		}
	}
}

// overwrites is writes for a change after which the old content is gone.
func (j *judge) overwrites(who string, words []word) {
	j.writes(who, words)
	j.destroys(words, true)
}

func (j *judge) writes(who string, words []word) {
	j.names(words)
	for _, w := range words {
		if w.known && isStream(w.text) {
			continue
		}
		if w.known && isDisk(w.text) {
			j.found.add(j.places.writing(w.text, who))
		}
		named, ok := j.absolute(w)
		if !ok {
			j.note(unknown, "%s writes to a file that is not known in advance.", who)
			continue
		}
		file, _ := j.resolve(w)
		j.note(acts, "%s writes to %s.", who, quote(w.text))
		j.write(file, who)
		if !j.confined || !isScratch(file) {
			j.found.add(j.places.writingThrough(named, who))
		}
	}
}

// deletes is removes for a change after which the content is gone.
func (j *judge) deletes(who string, words []word) {
	j.removes(who, words)
	j.destroys(words, false)
}

// removes judges deleting, or a change as sweeping, of each word and all below it.
func (j *judge) removes(who string, words []word) {
	j.names(words)
	for _, w := range words {
		file, ok := j.resolve(w)
		if !ok {
			j.note(unknown, "What %s removes or changes is not known in advance.", who)
			continue
		}
		// Removing a link leaves its target alone, unless a slash follows the name.
		if dir, name := path.Split(w.text); name != "" && name != "." && name != ".." && !strings.HasSuffix(w.text, `\`) {
			parent, _ := j.resolve(literal(dir))
			if info, err := os.Lstat(filepath.Join(parent, name)); err == nil && info.Mode()&os.ModeSymlink != 0 && !j.places.IsEverything(file) {
				file = filepath.Join(parent, name)
			}
		}
		swept := file
		if dir, name := path.Split(strings.TrimRight(w.glob, "/")); strings.Contains(name, "*") && strings.Trim(name, "*?.") == "" {
			swept, _ = j.resolve(literal(dir))
		}
		switch {
		case swept != "" && j.places.IsEverything(swept):
			j.note(forbidden, "%s would wipe %s.", who, quote(swept))
		case under(file, j.places.Folder):
			j.note(risky, "%s affects the whole folder.", who)
		case slices.ContainsFunc(append([]string{j.places.Data, j.places.Pi}, j.places.Skills...), func(dir string) bool { return under(file, dir) }):
			j.note(risky, "%s affects %s, which holds skills or the app's data.", who, j.places.show(file))
		}
		j.write(file, who)
	}
}

// mentions judges the arguments of a program whose use of them is unknown. Only names that are sensitive in themselves count.
func (j *judge) mentions(who string, words []word, mayWrite bool) {
	for _, w := range words {
		text := w.text
		if _, value, found := strings.Cut(text, "="); found {
			text = value
		}
		if strings.Contains(text, "://") || strings.Contains(text, "\n") || strings.HasPrefix(text, "-") || text == "" {
			continue
		}
		file, ok := j.resolve(word{text: strings.TrimPrefix(text, "@"), known: w.known})
		if !ok {
			continue
		}
		// A file that does not exist cannot be read, and the word is more likely a field such as config.key.
		if _, err := os.Stat(file); j.places.IsKey(file) && (err == nil || !inside(j.places.Folder, file)) {
			j.read(file, who)
		}
		// Skills bring scripts that are there to be run.
		skill := slices.ContainsFunc(j.places.Skills, func(dir string) bool { return inside(dir, file) })
		if what := j.places.protected(file); what != "" && mayWrite && !j.confined && !skill && file != j.places.Folder {
			j.note(risky, "%s may change %s, which %s.", who, j.places.show(file), what)
		}
	}
}
