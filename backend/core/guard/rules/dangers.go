package rules

import (
	"path"
	"slices"
	"strings"
)

// writer judges where a well-known program writes, and reports whether name is one.
func (j *judge) writer(name string, args []word) bool {
	who := quote(name)
	a := parse(args, usage{open: true})
	switch name {
	case "rm", "unlink", "shred", "rimraf":
		j.deletes(who, a.operands)
	case "rmdir", "trash":
		j.removes(who, a.operands)
	case "cp", "mv", "ln", "install", "rsync":
		j.copies(name, args)
	case "tee", "touch", "mkdir", "truncate", "mkfifo":
		if j.writes(who, a.operands); name == "truncate" || (name == "tee" && !a.has("-a --append")) {
			j.destroys(a.operands, true)
		}
	case "chmod", "chown", "chgrp":
		if j.writes(who, a.operands); a.has("-R --recursive") {
			j.removes(who, slices.DeleteFunc(a.operands, func(w word) bool { return w.text == "." && !j.places.IsEverything(j.dir) }))
		}
	case "dd":
		for _, arg := range args {
			if file, found := strings.CutPrefix(arg.text, "of="); found {
				j.overwrites(who, []word{literal(file)})
			} else if !arg.known {
				j.note(unknown, "What `dd` overwrites is not known in advance.")
			}
		}
	default:
		return false
	}
	return true
}

func (j *judge) copies(name string, args []word) {
	who, u := quote(name), usage{open: true, short: "t:", long: "target-directory="}
	if name == "rsync" {
		u = usage{open: true, short: "e:", long: "exclude= include= filter="}
	}
	a := parse(args, u)
	sources, targets := a.operands, a.values("-t --target-directory")
	if last := len(sources) - 1; len(targets) == 0 && last > 0 {
		sources, targets = sources[:last], sources[last:]
	}
	if j.reads(who, sources); name == "mv" {
		j.removes(who, sources)
	}
	if name == "ln" {
		j.mentions(who, sources, true) // A link would let a later command write there under another name.
	}
	if j.writes(who, targets); slices.ContainsFunc(a.options, func(o option) bool { return strings.HasPrefix(o.name, "--delete") }) {
		j.deletes(who, targets)
	}
	j.lands(name, a, sources, targets)
	for _, source := range sources {
		j.writes(who, below(targets, path.Base(source.text)))
	}
}

// danger judges programs that are dangerous by their name or by what they are told to do.
func (j *judge) danger(name string, args []word) {
	who := quote(name)
	onDisk := slices.ContainsFunc(args, func(w word) bool { return isDisk(w.text) })
	switch {
	case strings.HasPrefix(name, "mkfs"), strings.HasPrefix(name, "newfs"), among("mke2fs mkswap wipefs blkdiscard sgdisk sfdisk", name):
		if j.note(risky, "%s erases a disk or an image of one.", who); onDisk {
			j.note(forbidden, "%s would wipe a disk.", who)
		}
	case name == "diskutil" && hasWord(args, "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer"),
		name == "format" && slices.ContainsFunc(args, func(w word) bool { return len(w.text) == 2 && w.text[1] == ':' }):
		j.note(forbidden, "%s would wipe a disk.", who)
	case among("fdisk parted gdisk diskutil diskpart mount umount", name):
		j.leaves("%s changes disks.", who)
	case name == "sidepocket" || strings.HasPrefix(name, "sidepocket."):
		j.leaves("%s can change the app's own rules.", who)
	case among("security secret-tool keyring kwallet-query cmdkey vaultcmd pass", name), strings.HasPrefix(name, "git-credential"),
		strings.HasPrefix(name, "docker-credential"), name == "gh" && hasWord(args, "auth") && hasWord(args, "token --show-token -t"),
		among("dbus-send gdbus busctl qdbus", name) && slices.ContainsFunc(args, func(w word) bool { return mentionsAny(strings.ToLower(w.text), "secret kwallet") }):
		j.leaves("%s reads the keychain.", who)
	case among("shutdown reboot halt poweroff crontab at launchctl systemctl schtasks reg setx passwd chsh useradd userdel usermod iptables", name):
		j.leaves("%s changes the computer beyond this run.", who)
	case among("killall pkill taskkill", name), name == "kill" && len(args) > 1 && args[len(args)-1].text == "-1":
		j.note(risky, "%s can end programs that this session did not start.", who)
	case among("powershell pwsh cmd wscript cscript mshta osascript", name):
		j.leaves("%s runs commands in a language that the guard cannot check.", who)
	case among("npm pnpm yarn cargo gem twine", name) && hasWord(args[:min(1, len(args))], "publish unpublish push upload yank"):
		j.leaves("This %s command publishes, which cannot be taken back.", who)
	case name == "curl" || name == "wget":
		j.downloads = true
		a := parse(args, usage{open: true, short: map[string]string{"curl": "o:X:H:d:", "wget": "O:P:"}[name], long: "output= output-document="})
		j.writes(who, a.values(map[string]string{"curl": "-o --output", "wget": "-O -P --output-document"}[name]))
		j.destroys(a.values(map[string]string{"curl": "-o --output", "wget": "-O --output-document"}[name]), true)
	case name == "adb" && !j.confined: // The sandbox judges what adb really sends.
		j.adb(args)
	case name == "source" || name == ".":
		j.scriptFile(who, args)
	case among("python node perl ruby php deno bun", strings.TrimRight(name, "0123456789.")):
		a := parse(args, usage{open: true, ordered: true, short: "c:e:m:"})
		code := append(a.values("-c -e -m"), a.operands...)
		if j.downloads && (len(code) == 0 || !code[0].known || among("- /dev/stdin", code[0].text)) {
			j.note(risky, "%s would run what was downloaded.", who)
		}
	case among("pushd popd", name):
		if name == "popd" || len(args) == 0 {
			args = []word{{}}
		}
		j.cd(args)
	case among("read unset mapfile readarray getopts", name):
		for _, arg := range args {
			j.set(arg.text, word{})
		}
	}
}
