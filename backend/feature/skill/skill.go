// Package skill finds the skills and prompt templates that people keep as Markdown files.
package skill

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/notice"
)

// maxDepth is how far below a skills folder a skill may lie.
const maxDepth = 4

// Skill is instructions that a model reads when it needs them.
type Skill struct {
	Name, Description string
	FilePath          string
	// DisableModelInvocation hides the skill from the model; a person can still use /skill:NAME.
	DisableModelInvocation bool
	body                   string
}

// Library reads skills and templates anew each time, so that an edit needs no restart.
type Library struct {
	Home, PiDir, Workspace string
	// Guests holds the guests' workspaces, from which no skill may be read.
	Guests string
	// ExtraPaths gives the `skills` list of Pi's settings.
	ExtraPaths func() ([]string, error)
	Notices    *notice.Service

	reported sync.Map // problems that have had their notice
}

// place is a folder or a file in which skills are looked for.
type place struct {
	path string
	// own is true for one that the person named, and no project brought along.
	own bool
	// filters say which of its skills count.
	filters []filter
}

// places lists where skills are looked for by a session in dir, in order of precedence.
func (l *Library) places(dir string) (places []place) {
	var packages []place
	installed := map[string]bool{}
	if dir != "" {
		base := filepath.Join(dir, ".pi")
		project := l.settingsIn(base)
		for _, path := range plainEntries(project.Skills) {
			places = append(places, place{path: l.from(base, path), filters: []filter{{base, patternEntries(project.Skills)}}})
		}
		places = append(places, usual(base, false, project))
		for _, above := range slices.Backward(folder.Lineage(dir)) {
			places = append(places, usual(filepath.Join(above, ".agents"), false, project), place{path: filepath.Join(above, ".claude", "skills")})
		}
		packages = l.packagePlaces(base, false, project, installed)
	}
	own := l.settingsIn(l.PiDir)
	extra, err := l.ExtraPaths()
	l.report(err)
	for _, path := range extra {
		places = append(places, place{path: l.from(l.PiDir, path), own: true, filters: []filter{{l.PiDir, patternEntries(own.Skills)}}})
	}
	return slices.Concat(places, []place{
		usual(l.PiDir, true, own), usual(filepath.Join(l.Home, ".agents"), true, own),
		{path: filepath.Join(l.Workspace, "skills"), own: true}, {path: filepath.Join(l.Home, ".claude", "skills"), own: true},
	}, packages, l.packagePlaces(l.PiDir, true, own, installed))
}

// Readable lists the skill folders, with links resolved, that a session in dir may read without asking.
// A project's own skill folder counts only while it stays in the project: a cloned link could point anywhere.
func (l *Library) Readable(dir string) (readable []string) {
	if filepath.Dir(dir) == l.Guests {
		return nil
	}
	project := folder.Lineage(dir)[0]
	for _, each := range l.places(dir) {
		root, resolved := each.path, folder.Resolve("", each.path)
		_, inProject := folder.Within(project, root)
		if _, staysIn := folder.Within(project, resolved); inProject || !each.own {
			if staysIn {
				readable = append(readable, resolved)
			}
			continue
		}
		readable = append(readable, resolved)
		// People link single skills into their own folders.
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink != 0 {
				readable = append(readable, folder.Resolve(root, entry.Name()))
			}
		}
	}
	return readable
}

// Skills lists the skills for a session in dir. The first of a name wins, and a broken one is skipped with a notice.
func (l *Library) Skills(dir string) []Skill {
	var skills []Skill
	taken := map[string]bool{}
	for _, each := range l.places(dir) {
		bounds, namedOutside := "", false
		if !each.own {
			project := folder.Lineage(dir)[0]
			if namedOutside = !folder.Holds(project, each.path); !namedOutside {
				bounds = folder.Resolve("", project)
			}
		}
		for _, path := range skillFiles(each.path, 0) {
			// Beyond its own files, a project's settings can name skills, but none of the person's other notes.
			if namedOutside && !isSkillFile(folder.Resolve("", path)) || slices.ContainsFunc(each.filters, func(f filter) bool { return !f.keeps(path) }) {
				continue
			}
			skill, err := load(path, bounds)
			if l.report(err); skill != nil && !taken[skill.Name] {
				taken[skill.Name] = true
				skills = append(skills, *skill)
			}
		}
	}
	return skills
}

// report gives each problem one notice while the app runs.
func (l *Library) report(err error) {
	if err == nil {
		return
	}
	if _, told := l.reported.LoadOrStore(err.Error(), true); !told {
		l.Notices.Warn(0, "Skipped: "+err.Error())
	}
}

func skillFiles(path string, depth int) (files []string) {
	entries, err := os.ReadDir(path) // This follows links, which is how people share skills.
	if err != nil {
		// Only the top level may hold a skill as a single file, and settings may name one.
		if _, err := os.Stat(path); err == nil && depth <= 1 && isMarkdown(path) {
			return []string{path}
		}
		return nil
	}
	if own := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return isSkillFile(entry.Name()) }); own >= 0 {
		return []string{filepath.Join(path, entries[own].Name())}
	}
	for _, entry := range entries {
		if name := entry.Name(); depth < maxDepth && !strings.HasPrefix(name, ".") && name != "node_modules" {
			files = append(files, skillFiles(filepath.Join(path, name), depth+1)...)
		}
	}
	return files
}

func isSkillFile(path string) bool { return strings.EqualFold(filepath.Base(path), "SKILL.md") }

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

// commandName makes a name that can follow a slash.
func commandName(name string) string { return strings.Join(strings.Fields(name), "-") }

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// load returns nil and no error for a loose Markdown file that is no skill, such as a README.
func load(path, bounds string) (*Skill, error) {
	parsed, err := readDocument(path, bounds)
	if err != nil || (parsed.fields == nil && !isSkillFile(path)) {
		return nil, err
	}
	fallbackName := stem(path)
	if isSkillFile(path) {
		fallbackName = filepath.Base(filepath.Dir(path))
	}
	skill := &Skill{Name: commandName(cmp.Or(parsed.text("name"), fallbackName)), Description: parsed.text("description"), FilePath: path, body: parsed.body}
	if skill.Description == "" && isSkillFile(path) { // As in Claude Code.
		skill.Description = parsed.opening()
	}
	if skill.Description == "" {
		return nil, fault.New(fault.Invalid, "%s, line 1: the front matter has no description.", path).
			Fix("Add `description: when to use this skill` between two --- lines at the top.")
	}
	if skill.DisableModelInvocation, err = parsed.flag("disable-model-invocation"); err != nil {
		return nil, fault.New(fault.Invalid, "%s, %v.", path, err).Fix("Correct that line.")
	}
	return skill, nil
}
