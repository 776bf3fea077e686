package rules_test

import (
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/testkit"
)

func TestEachSpellingOfAWindowsPathGetsTheSameVerdict(t *testing.T) {
	home := folder.Resolve(t.TempDir(), ".")
	for _, name := range []string{"project/main.go", "project/.env", "project/.git/config", "other/notes.txt"} {
		testkit.WriteFile(t, home, name, "text\n")
	}
	places := rules.Places{Folder: filepath.Join(home, "project"), Home: home}
	spell := strings.NewReplacer("BASH", "/"+strings.ToLower(home[:1])+filepath.ToSlash(home[2:]), "NATIVE", home, "UPPER", strings.ToUpper(home), "ROOTED", home[2:])
	for want, rows := range map[rules.Decision][]string{
		rules.Allow: {
			`read BASH/project/main.go`, `read UPPER\PROJECT\MAIN.GO`, `read \\?\NATIVE\project\main.go`, `edit BASH/project/new.txt`,
			`command cat BASH/project/main.go`, `command cat BASH/project/*.go`, `command cd BASH/project && echo 1 >new.txt`, `command dir.exe //B`,
		},
		rules.Ask: {
			`read BASH/other/notes.txt`, `read ROOTED\other\notes.txt`, `read .ENV`, `read .env::$DATA`, `read .env.`, `read \\127.0.0.1\none\x`,
			`edit .GIT\config`, `edit AGENTS.md.`, `edit main.go:hidden`, `edit NUL`,
			`command cat BASH/project/.en*`, `command cat 'ROOTED\other\notes.txt'`, `command cat //127.0.0.1/none/x`, `command cat //127.0.0.1/none/*`,
		},
		rules.Block: {`command rm -rf /c`, `command rm -rf /c/*`, `command rm -rf /c/Windows`, `command rm -rf BASH`, `command echo 1 >//./PhysicalDrive9`},
	} {
		for _, row := range rows {
			kind, text, _ := strings.Cut(spell.Replace(row), " ")
			effect := agent.Effect{Kind: agent.Command, Command: text}
			if kind != "command" {
				effect = agent.Effect{Kind: agent.EffectKind(kind), Path: folder.Resolve(places.Folder, text)}
			}
			if verdict := rules.Judge(places, agent.Auto, effect); verdict.Decision != want {
				t.Errorf("%s: got %s, want %s (%s)", row, verdict.Decision, want, verdict.Reason)
			}
		}
	}
}
