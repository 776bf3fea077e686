package sandbox

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
)

var (
	refusedFile = regexp.MustCompile(`(?i)read-only file system|permission denied|not permitted|resource busy|no such file|cannot (?:open|access|find)|` +
		`could not (?:write|lock)|\bE(?:ROFS|ACCES|PERM|BUSY|NOENT)\b`)
	refusedWrite      = regexp.MustCompile(`(?i)read-only file system|resource busy|\bE(?:ROFS|BUSY)\b`)
	refusedConnection = regexp.MustCompile(`(?i)network is unreachable|could not resolve|name resolution|\bE(?:NOTFOUND|AI_AGAIN|NETUNREACH)\b|` +
		`connection refused|ECONNREFUSED|(?:failed to|couldn't|cannot|could not) connect|could not read username|failed to sign|cannot open display`)
	// lacksBlob matches what git says when it sends a stand-in, or builds on one.
	lacksBlob = regexp.MustCompile(`failed to apply delta|unresolved delta|is corrupt|COLLISION FOUND|hash mismatch|missing necessary objects|did not (?:send|receive) (?:all necessary|expected) object`)
	copier    = regexp.MustCompile(`\b(?:cp|tar|zip|rsync|7z)\b`)
	// pathInText matches a path in quotes, or a word that may be one.
	pathInText = regexp.MustCompile(`['"‘]([^'"’\n]+)['"’]|[\w~./@+-]*[\w]`)
	// remoteURL has a host, so its path is no file's.
	remoteURL = regexp.MustCompile(`\w://[^/\s'"’][^\s'"’]*`)
)

// Explain tells the model what the sandbox refused since the last call, and how to ask for it. It is "" when there is nothing.
// The system does not say which call it refused, so files are told by the command's own complaints.
func (r *Run) Explain(output string, failed bool) string {
	if r.Effect.Background && canSubstitute {
		r.publish()
	}
	d, ordered := r.draft, r.draft.ordered()
	for line := range strings.Lines(output) {
		if d.ReadOnly && !failed {
			break // It is showing a file's text.
		}
		if refusedConnection.MatchString(line) {
			r.note(`Only the hosts that HTTP_PROXY leads to and this folder's own servers can be reached, and no sign-in. Allow "host localhost:PORT" or "outside" if more is needed.`)
		}
		if !refusedFile.MatchString(line) {
			continue
		}
		told := false
		for _, match := range pathInText.FindAllStringSubmatch(remoteURL.ReplaceAllString(line, " "), 40) {
			named := cmp.Or(match[1], match[0])
			path := folder.Resolve(d.dir, named)
			decides, shown := ruleFor(ordered, path)
			shown = shown && decides.path != "/tmp"
			switch denied := refusedWrite.MatchString(line) || !canSubstitute; {
			case !shown && strings.Contains(named, "/") && !folder.Holds("/dev", path) && !folder.Holds("/proc", path) && (!folder.Holds("/tmp", path) || exists(path)):
				r.note(`%s is outside the sandbox. Allow "read PATH", or "write PATH" for a file or folder that exists.`, d.show(path))
			case shown && decides.right == hidden, denied && withinAny(d.pinned, path) && isDir(path):
				r.note(`%s is or holds a key file, or is otherwise hidden. Allow "keys" or "read PATH".`, d.show(path))
			case !shown || decides.right != mayRead || !denied || !strings.ContainsAny(named, "./") || filepath.Base(filepath.Dir(path)) == "bin":
				continue
			case d.ReadOnly:
				r.note("Nothing is writable for a command that counts as read-only.")
			case !d.git() && strings.Contains(path+"/", "/.git/"):
				r.note(`Only a command of nothing but git may write .git: run git in a call of its own, or else allow "write .git".`)
			default:
				r.note(`%s is read-only: protected, beyond what Undo records, or outside the folder. Allow "write PATH".`, d.show(decides.path))
			}
			told = true
		}
		if !told && refusedWrite.MatchString(line) {
			r.note(`Only the folder and $TMPDIR can be written, and not their protected files. Allow "write PATH".`)
		}
	}
	if d.standIns != nil && (strings.Contains(output, standInWords[:12]) || copier.MatchString(r.Effect.Command)) {
		r.note(`%s is a key file, so the command saw a stand-in. Allow "keys" for the real one.`, d.show(d.standIns[0]))
	} else if d.hiddenIDs != nil && strings.Contains(output, standInWords[:12]) {
		r.note(`Git showed a stand-in for a committed key file. Allow "keys" for the real one.`)
	}
	if strings.Contains(output, "clean filter 'hidden' failed") {
		r.note("If the person's own git refreshed the index meanwhile, a second try needs no keys.")
	}
	if d.hiddenIDs != nil && lacksBlob.MatchString(output) {
		r.note(`Git may have needed a committed key file, which is hidden. The repository is sound. Allow "keys".`)
	}
	if strings.Contains(output, "can only add regular files") {
		r.note("Git cannot add a hidden key file. Name the other files, or have git ignore it.")
	}
	for _, path := range r.held {
		if name := filepath.Base(path); filepath.Ext(name) == ".md" && strings.Contains(output, name) {
			r.note("There is no %s: an empty folder keeps that name taken while a script runs.", name)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	notes := r.notes
	if r.notes = nil; len(notes) == 0 {
		return ""
	}
	return "[Sandbox: " + strings.Join(notes, " ") + "]"
}

func (d *draft) show(path string) string {
	if name, inside := folder.Within(d.dir, path); inside {
		path = name
	}
	return strconv.Quote(safetext.Line(path, 300))
}
