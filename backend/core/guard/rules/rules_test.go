//go:build unix

package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/testkit"
)

// newPlaces makes a scratch home folder with a project in it.
func newPlaces(t testing.TB) rules.Places {
	t.Helper()
	home := folder.Resolve(t.TempDir(), ".")
	for name := range strings.FieldsSeq(`project/main.go project/src/app.go project/.env project/.git/hooks/sample project/.git/config
		project/bare/HEAD project/traps/-ox other/notes.txt skills/pdf/SKILL.md`) {
		testkit.WriteFile(t, home, name, "text\n")
	}
	testkit.Check(t, os.Symlink("../other", home+"/project/out"))
	testkit.Check(t, os.Symlink(".git/hooks", home+"/project/hooks"))
	return rules.Places{Folder: home + "/project", Home: home, Data: home + "/.pi-pocket", Pi: home + "/.pi/agent", Skills: []string{home + "/skills"}}
}

func command(text string) agent.Effect { return agent.Effect{Kind: agent.Command, Command: text} }

// verdicts gives the decisions in Plan, Ask and Auto, with a + on one that may be granted.
func verdicts(places rules.Places, effect agent.Effect) string {
	var all []string
	for _, mode := range agent.Modes() {
		verdict := rules.Judge(places, mode, effect)
		if all = append(all, string(verdict.Decision)); verdict.Grantable {
			all[len(all)-1] += "+"
		}
	}
	return strings.Join(all, " ")
}

type row struct{ text, want string }

func table(t testing.TB) (rows []row) {
	t.Helper()
	var want string
	for line := range strings.SplitSeq(string(testkit.Must(os.ReadFile("testdata/verdicts.txt"))(t)), "\n") {
		if heading, found := strings.CutPrefix(line, "== "); found {
			want = heading
		} else if line != "" && line[0] != '#' {
			rows = append(rows, row{strings.ReplaceAll(line, "⏎", "\n"), want})
		}
	}
	return rows
}

func TestVerdictInEachMode(t *testing.T) {
	places := newPlaces(t)
	for _, row := range table(t) {
		effect := command(row.text)
		switch kind, rest, _ := strings.Cut(row.text, ": "); kind {
		case "read", "edit":
			effect = agent.Effect{Kind: agent.EffectKind(kind), Path: folder.Resolve(places.Folder, strings.Replace(rest, "~", places.Home, 1))}
		case "phone":
			effect = agent.Effect{Kind: agent.DeviceCommand, Command: rest}
		case "input":
			effect = agent.Effect{Kind: agent.Input, Command: rest}
		}
		if got := verdicts(places, effect); got != row.want {
			t.Errorf("%q: got %s, want %s (%s)", row.text, got, row.want, rules.Judge(places, agent.Ask, effect).Reason)
		}
	}
}

func TestWorkspaceAndOtherEffects(t *testing.T) {
	places := newPlaces(t)
	places.Folder = filepath.Join(places.Data, "workspace")
	for _, c := range []struct {
		effect agent.Effect
		want   string
	}{
		{agent.Effect{Kind: agent.Edit, Path: places.Folder + "/memory/today.md"}, "block allow allow"},
		{agent.Effect{Kind: agent.Edit, Path: places.Folder + "/Soul.md"}, "block ask ask"},
		{agent.Effect{Kind: agent.Edit, Path: places.Folder + "/skills/x.md"}, "block ask ask"},
		{agent.Effect{Kind: agent.Edit, Path: places.Data + "/sidepocket.db"}, "block ask ask"},
		{agent.Effect{Kind: agent.Gesture}, "block allow allow"},
		{command("adb -s x shell getprop"), "block ask+ allow"},
		{command("adb shell input tap 1 2"), "block ask ask"},
		{command("adb uninstall com.example.bank"), "block ask ask"},
		{command("adb shell 'rm -rf /sdcard'"), "block block block"},
		{command("echo hi > out.txt"), "block ask+ allow"},
		{command(`python3 -c "open('SOUL' + '.md', 'w')"`), "block ask+ ask+"},
		{command("sh x.sh"), "block ask+ ask+"},
		{command("adb wait-for-device shell input tap 1 2"), "block ask ask"},
		{command("scripts/a.sh"), "block ask+ ask+"},
		{command("echo $(go run x.go)"), "block ask+ ask+"},
		{agent.Effect{Kind: agent.Arrange}, "block allow allow"},
		{agent.Effect{Kind: agent.Harmless}, "allow allow allow"},
		{agent.Effect{Kind: "new"}, "block ask ask"},
	} {
		if got := verdicts(places, c.effect); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.effect, got, c.want)
		}
	}
}

func TestReasonNamesThePartAtFault(t *testing.T) {
	places := newPlaces(t)
	for text, want := range map[string]string{
		"ls && npm test":         "`npm` is not known to be read-only.",
		"ls | sort -o list":      "`sort` writes to `list`.",
		"make; ls > .git/config": "`>` changes `.git/config`, which belongs to git.",
		"rg --pre x y":           "The option `--pre` of `rg` is not known to be read-only.",
	} {
		if got := rules.Judge(places, agent.Ask, command(text)).Reason; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestCommandPastTheLimitsAsks(t *testing.T) {
	places := newPlaces(t)
	for name, text := range map[string]string{
		"long":     "echo " + strings.Repeat("x", 128<<10),
		"nested":   strings.Repeat("( ", 20_000) + "ls" + strings.Repeat(" )", 20_000),
		"wrapped":  strings.Repeat("nice ", 100) + "ls",
		"looping":  strings.Repeat("for a in 1 2 3 4; do ", 20) + "true" + strings.Repeat("; done", 20),
		"doubling": "a=x;" + strings.Repeat("a=$a$a;", 14) + "echo " + strings.Repeat("$a", 50_000),
	} {
		if got := verdicts(places, command(text)); got != "block ask ask" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func FuzzJudge(f *testing.F) {
	places := newPlaces(f)
	for _, row := range table(f) {
		f.Add(row.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		switch got := verdicts(places, command(text)); got {
		case "allow allow allow", "ask+ ask+ allow", "ask ask ask", "block ask+ allow", "block ask ask", "block block block":
		default:
			t.Fatalf("%q: the modes disagree: %s", text, got)
		}
		if rules.Judge(places, agent.Plan, command("touch x\n"+text)).Decision != rules.Block {
			t.Fatalf("%q hides the write before it", text)
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	places, effect := newPlaces(b), command(`git status && grep -rn main src/*.go 2>/dev/null | head -20`)
	for b.Loop() {
		rules.Judge(places, agent.Ask, effect)
	}
}

func TestSitesAndMCPTools(t *testing.T) {
	for want, effects := range map[string][]agent.Effect{
		"allow allow allow": {{Kind: agent.Visit, Looks: true}},
		"block allow allow": {{Kind: agent.Visit}},
		"ask+ ask+ allow":   {{Kind: agent.Visit, Looks: true, Target: "example.com"}, {Kind: agent.Remote, Looks: true, Target: "notes/list"}},
		"block ask+ allow":  {{Kind: agent.Visit, Target: "example.com"}, {Kind: agent.Remote, Target: "notes/add"}},
	} {
		for _, effect := range effects {
			testkit.Equal(t, verdicts(rules.Places{}, effect), want)
		}
	}
}

func TestBrowserProfilesHoldKeys(t *testing.T) {
	places := newPlaces(t)
	// From the home folder, the data folder is not outside.
	places.Folder = filepath.Dir(places.Data)
	for file, key := range map[string]bool{
		places.Data + "/browsers/7/Default/Cookies": true,
		places.Data + "/workspace/browsers/list.md": false,
		places.Folder + "/browsers/list.md":         false,
	} {
		verdict := rules.Judge(places, agent.Ask, agent.Effect{Kind: agent.Read, Path: file})
		if (verdict.Decision == rules.Ask) != key || strings.Contains(verdict.Reason, "keys or passwords") != key {
			t.Errorf("%s: got %+v", file, verdict)
		}
	}
}

func TestReasonNamesEachReadOutside(t *testing.T) {
	places := newPlaces(t)
	reason := func(text string) string { return rules.Judge(places, agent.Ask, command(text)).Reason }
	testkit.Contains(t, reason("cat /etc/hostname ~/.profile"), "/etc/hostname", ".profile")
	many := reason("cat /a /b /c /d /e /f /g /h /i /j /k /l")
	testkit.Contains(t, many, "/a", "There is more.")
	testkit.Lacks(t, many, "/l")
}
