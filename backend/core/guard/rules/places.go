package rules

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

// Lists of names are constants with a space between names, in lower case unless case matters.
const (
	keyFolders = ".ssh .gnupg .aws .azure .kube .password-store keychains keyrings"
	keyNames   = "id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk .netrc _netrc .pgpass .pypirc .git-credentials .env .envrc .dev.vars adbkey"
	keyEndings = ".pem .key .p12 .pfx .ppk .jks .keystore .kdbx"
	// homeKeys are secret only in the home folder; a project's files of the same name seldom are.
	homeKeys     = ".npmrc .docker/config.json .config/gh/hosts.yml .config/gcloud appdata/roaming/gcloud"
	envTemplates = ".example .sample .template .dist .defaults"
	// injected lists what the app reads from a workspace into prompts.
	injected = "SOUL.md USER.md IDENTITY.md TOOLS.md HEARTBEAT.md MEMORY.md BOOTSTRAP.md TASK_PROGRESS_REPORTER.md " +
		"TASK_OUTCOME_REPORTER.md BARE_SESSION_RESET_PROMPT.md PROFILE_ONBOARDING.json .openpocket skills"
	startupFiles = ".bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .gitconfig .config/git .config/autostart library/launchagents " +
		"documents/powershell documents/windowspowershell appdata/roaming/microsoft/windows"
)

// GuestWorkspaces is the folder of the data folder in which each guest has a workspace.
const GuestWorkspaces = "people"

// BrowserProfiles is the folder of the data folder in which each session's browser keeps its cookies.
const BrowserProfiles = "browsers"

// fold gives the form in which disks that ignore case compare paths. Windows also drops
// a name's trailing dots and spaces, and what follows a colon.
func fold(file string) string {
	parts := strings.Split(strings.ToLower(strings.ToUpper(filepath.ToSlash(file))), "/")
	for i, part := range parts {
		name, _, _ := strings.Cut(part, ":")
		if name = strings.TrimRight(name, ". "); name != "" {
			parts[i] = name
		}
	}
	return strings.Join(parts, "/")
}

// inside is exact, since it is what grants access.
func inside(dir, file string) bool {
	_, within := folder.Within(dir, file)
	return dir != "" && within
}

// under ignores letter case, since it is what restricts access.
func under(dir, file string) bool {
	return dir != "" && strings.HasPrefix(fold(file)+"/", strings.TrimSuffix(fold(dir), "/")+"/")
}

// underAny is under for each of the names in dir. Folding is slow, so it folds each path once.
func underAny(dir, names, file string) bool {
	rest, below := strings.CutPrefix(fold(file)+"/", strings.TrimSuffix(fold(filepath.Clean(dir)), "/")+"/")
	return dir != "" && below && slices.ContainsFunc(strings.Fields(strings.ToLower(names)), func(name string) bool { return strings.HasPrefix(rest, name+"/") })
}

// reading judges a read of a resolved path. who is the subject of the reason.
func (p Places) reading(file, who string) (concern, string) {
	switch {
	case p.IsKey(file):
		return peeks, who + " reads " + p.show(file) + ", which may hold keys or passwords."
	case inside(p.Folder, file), slices.ContainsFunc(p.Skills, func(dir string) bool { return inside(dir, file) }):
		return none, ""
	}
	return peeks, who + " reads " + p.show(file) + ", which is outside the folder."
}

// writing judges a change to a resolved path.
func (p Places) writing(file, who string) (concern, string) {
	if isDisk(file) {
		return forbidden, who + " overwrites the disk " + quote(file) + "."
	}
	if what := p.protected(file); what != "" {
		return risky, who + " changes " + p.show(file) + ", which " + what + "."
	}
	if !inside(p.Folder, file) {
		return risky, who + " changes " + p.show(file) + ", which is outside the folder."
	}
	return none, ""
}

// writingThrough judges the name that a change goes through: a protected name stays protected when it is a link.
func (p Places) writingThrough(named, who string) (concern, string) {
	if what := p.protected(filepath.Clean(named)); what != "" {
		return risky, who + " changes " + p.show(filepath.Clean(named)) + ", which " + what + "."
	}
	return none, ""
}

// protected says why a change to the file would outlast the run or change its rules, or gives "".
func (p Places) protected(file string) string {
	parts := strings.Split(fold(file), "/")
	switch {
	case slices.Contains(parts, ".git") || slices.Contains(parts, "git~1"):
		return "belongs to git"
	case among("agents.md claude.md", parts[len(parts)-1]), slices.ContainsFunc(p.Instructions, func(other string) bool { return under(other, file) }):
		return "instructs later runs"
	case strings.Contains(fold(file)+"/", "/.agents/skills/"), parts[len(parts)-1] == ".agents",
		slices.ContainsFunc(p.Skills, func(dir string) bool { return under(dir, file) }):
		return "is in a skill folder"
	case strings.Contains(strings.ReplaceAll(fold(file), "/.claude/worktrees/", "/")+"/", "/.claude/"):
		return "holds skills, commands and an agent's settings"
	case slices.Contains(parts, ".pi") || under(p.Pi, file):
		return "holds the agent's settings"
	case underAny(p.Home, startupFiles, file) || slices.Contains(parts, ".ssh"):
		return "takes effect at every login"
	case !under(p.Data, file):
		return ""
	}
	workspace := p.workspace()
	if !under(workspace, file) || under(file, workspace) {
		return "is the app's own data"
	}
	if underAny(workspace, injected, file) {
		return "instructs later runs"
	}
	return ""
}

// workspace is the one part of the data folder that is there to be worked in.
func (p Places) workspace() string {
	if filepath.Dir(p.Folder) == filepath.Join(p.Data, GuestWorkspaces) {
		return p.Folder
	}
	return filepath.Join(p.Data, "workspace")
}

// inWorkspace is true for a task, which reads screens and works beside the files that instruct later runs.
func (p Places) inWorkspace() bool { return p.Data != "" && p.Folder == p.workspace() }

// IsKey reports whether a file may hold keys or passwords, so that reading it asks.
func (p Places) IsKey(file string) bool {
	folded := fold(file)
	name := path.Base(folded)
	switch {
	case path.Ext(name) == ".pem" && isCertificate(file):
		return false
	case among(keyNames, name), among(keyEndings, path.Ext(name)), underAny(p.Home, homeKeys, file), underAny(p.Data, BrowserProfiles, file):
		return true
	case name == "environ" && strings.HasPrefix(folded, "/proc/"):
		return true
	case path.Ext(name) == ".env":
		return !mentionsAny(name, strings.ReplaceAll(envTemplates, ".", ""))
	case strings.HasPrefix(name, ".env."):
		return !among(envTemplates, path.Ext(name))
	case name == "auth.json" && under(p.Pi, file), strings.HasPrefix(name, "sidepocket.db") && under(p.Data, file):
		return true
	}
	return slices.ContainsFunc(strings.Split(folded, "/"), func(part string) bool { return among(keyFolders, part) })
}

// MayBeKey is false for most names that IsKey would pass, unless their folder is a key itself, and is much quicker.
func MayBeKey(name string) bool {
	name = strings.ToLower(name)
	return keyHints[name] || keyHints[path.Ext(name)] || strings.HasPrefix(name, ".env")
}

var keyHints = func() map[string]bool {
	hints := map[string]bool{}
	for _, name := range strings.Fields(strings.Join([]string{keyFolders, keyNames, keyEndings, homeKeys, BrowserProfiles, "auth.json"}, " ")) {
		hints[path.Base(name)] = true
	}
	return hints
}()

// isCertificate reports whether a file holds PEM blocks, all of them public.
func isCertificate(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return false
	}
	text, _ := os.ReadFile(file) // One that cannot be read has no blocks.
	blocks := bytes.Count(text, []byte("-----BEGIN "))
	return blocks > 0 && blocks == len(publicBlock.FindAll(text, -1))
}

var publicBlock = regexp.MustCompile(`-----BEGIN (?:[A-Z0-9]+ )*(?:CERTIFICATE|CERTIFICATE REQUEST|CRL|PUBLIC KEY|PARAMETERS)-----`)

// IsProtectedName reports whether a name is protected in any folder.
func IsProtectedName(name string) bool {
	return (name[0] == '.' || len(name) == len("agents.md")) && among(".git .pi .agents .claude agents.md claude.md", strings.ToLower(name))
}

// ProtectedNames lists the protected names at the top of the folder, as the app spells them.
func (p Places) ProtectedNames() []string {
	names := ".git .pi .agents .claude AGENTS.md CLAUDE.md"
	if p.inWorkspace() {
		names += " " + injected
	}
	return strings.Fields(names)
}

// IsEverything reports whether a folder is the root, the home folder or one above it, a disk or a folder of the system.
func (p Places) IsEverything(dir string) bool {
	folded := fold(dir)
	return filepath.Dir(dir) == dir || (p.Home != "" && under(dir, p.Home)) || isDisk(dir) ||
		among("/bin /boot /etc /home /lib /sbin /usr /usr/bin /usr/lib /var /private /private/etc /private/var /system /users c/windows c/users", folded)
}

func isDisk(file string) bool {
	name, found := strings.CutPrefix(fold(file), "/dev/")
	return strings.Contains(fold(file), "/physicaldrive") || found && slices.ContainsFunc(
		strings.Fields("sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/"), func(kind string) bool { return strings.HasPrefix(name, kind) })
}

func (p Places) show(file string) string {
	if name, within := folder.Within(p.Folder, file); within && p.Folder != "" {
		return quote(filepath.ToSlash(name))
	}
	return quote(file)
}
