package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func TestANearMatchIsAppliedInTheFilesStyle(t *testing.T) {
	for _, row := range [][4]string{
		{"f {\n\tif a {\n\t\tb()\n\t}\n}\n", "    if a {\n        b()\n", "    if a {\n        for {\n            c()\n        }\n", "f {\n\tif a {\n\t\tfor {\n\t\t\tc()\n\t\t}\n\t}\n}\n"},
		{"def f():\n    if a:\n        b()\n", "if a:\n    b()", "if a:\n    b()\nelse:\n    c()", "def f():\n    if a:\n        b()\n    else:\n        c()\n"},
		{"a:\n  b:\n    c: 1\n", "\t\tc: 1", "\t\tc: 2\n\td: 3", "a:\n  b:\n    c: 2\n  d: 3\n"},
		{"one  \ntwo\n", "one\ntwo", "one\nthree", "one  \nthree\n"},
		{"So it’s “done”, I think.\n", `it's "done", I think`, `it's "done", I know`, "So it’s “done”, I know.\n"},
		{"\tx()\n\ty\n\t\tx()\n", "    x()", "z()", ""},
		{"if a:\n    b()\nc()\n", "    b()\n    c()", "    d()", ""},
		{"def f():\n\tx = 1\n\ty = 2\n", "    x = 1\n    ", "    x = 3\n    ", "def f():\n\tx = 3\n\ty = 2\n"},
		{"if a:\n    x  = 1\n", "x = 1", "x = 1\n    y = 2", "if a:\n    x  = 1\n    y = 2\n"},
		{"f {\n\tif a {\n\t\tb()\n\t}\n}\n", "if a {\n        b()\n    }", "if c {\n        d()\n    }", "f {\n\tif c {\n\t\td()\n\t}\n}\n"},
		{"apple\t1\t2\n", "apple 1 2", "apple 1 5", "apple\t1\t5\n"},
		{"apple\t1\t2\n", "apple 1 2", "red apple 1 2", ""},
		{"max_count  = 100\n", "count = 10", "count = 20", ""},
		{"self.count  = 1\n", "count = 1", "count = 2", "self.count = 2\n"},
		{"rate  = 1.5\n", "rate = 1", "rate = 2", ""},
		{"max = 1\n", "  x = 1", "  x = 2", ""},
	} {
		got := ""
		if edit := mend(row[0], editArgs{OldText: row[1], NewText: row[2]}, false); edit.OldText != row[1] {
			got = strings.Replace(row[0], edit.OldText, edit.NewText, 1)
		}
		testkit.Equal(t, got, row[3])
	}
}

func TestAnEditThatMissesShowsTheClosestLines(t *testing.T) {
	b := newBench(t)
	testkit.WriteFile(t, b.dir, "a.go", "package a\r\n\r\nfunc f() {\r\n\ttotal := price * count\r\n}\r\n")
	testkit.Contains(t, b.call("edit", args{"path": "a.go", "oldText": "total = price*count", "newText": "x"}), "lines 4 to 4:\n\ttotal := price * count")
	b.call("edit", args{"path": "a.go", "oldText": "    total := price * count\n}", "newText": "    total := 0\n    _ = total\n}"})
	testkit.Equal(t, string(testkit.Must(os.ReadFile(filepath.Join(b.dir, "a.go")))(t)), "package a\r\n\r\nfunc f() {\r\n\ttotal := 0\r\n\t_ = total\r\n}\r\n")
}

func TestANameIsFoundAsItLooksWhenOnlyOneLooksSo(t *testing.T) {
	b := newBench(t)
	for _, name := range []string{"Kim’s cafe\u0301/Shot at 9.41\u202fAM.txt", "a\u00a0b", "a\u202fb"} {
		testkit.WriteFile(t, b.dir, name, "found")
	}
	testkit.Equal(t, b.call("read", args{"path": "Kim's café/Shot at 9.41 AM.txt"}), "found")
	b.call("write", args{"path": "Kim's café/Shot at 9.41 AM.txt", "content": "copy"})
	testkit.Equal(t, len(testkit.Must(os.ReadDir(filepath.Join(b.dir, "Kim’s cafe\u0301")))(t)), 2)
	testkit.Contains(t, b.call("read", args{"path": "a b"}), "does not exist")
}

func TestSearchFindsWhatGitTracksAndCountsWhatItIgnores(t *testing.T) {
	b := newBench(t)
	for _, name := range []string{"dist/kept.js", "dist/built.js", "logs/a"} {
		testkit.WriteFile(t, b.dir, name, "needle")
	}
	b.call("bash", args{"command": "git init -q; git add dist/kept.js; printf 'dist/\\nlogs' >.gitignore"})
	found := b.call("search", args{"pattern": "needle"})
	testkit.Contains(t, found, "dist/kept.js:1", "given as the path: 2]")
	testkit.Lacks(t, found, "built.js")
}

func TestNoCommandOpensAnEditorOrAsksForAPassword(t *testing.T) {
	b := newBench(t)
	output := b.call("bash", args{"command": `git init -q; printf '#!/bin/sh\necho opened >&2' >.git/spy; chmod +x .git/spy; git config user.name T; git config user.email t@example.com
		for name in core.editor sequence.editor core.pager pager.log core.askPass; do git config $name "$PWD/.git/spy"; done
		git commit -q --allow-empty -m First; git commit -q --allow-empty --amend; git rebase -qi --root; git -p log --format=%s
		printf 'protocol=https\nhost=example.com\n' | git -c credential.helper= credential fill`})
	testkit.Contains(t, output, "First", "terminal prompts disabled")
	testkit.Lacks(t, output, "opened")
}

func TestSigningAsksForNoPassphrase(t *testing.T) {
	testkit.Need(t, "gpg")
	b := newBench(t)
	b.masks.DataDir = t.TempDir()
	t.Setenv("GNUPGHOME", b.masks.DataDir)
	testkit.WriteFile(t, b.masks.DataDir, "gpg-agent.conf", "s2k-count 65536\npinentry-program "+filepath.Join(b.dir, "spy"))
	output := b.call("bash", args{"command": `exec 2>&1; trap 'gpgconf --kill all' EXIT; git init -q; git config user.name T; git config user.email t@example.com
		printf '#!/bin/sh\ntouch %s/asked' "$PWD" >spy; printf '#!/bin/sh\ntouch used; exec %s "$@"' "$SIDEPOCKET_GPG" >mine; chmod +x spy mine
		unlocked='gpg -q --batch --pinentry-mode loopback --passphrase open'
		$unlocked --quick-generate-key 'T <t@example.com>' ed25519; gpgconf --reload gpg-agent
		git commit -qS --allow-empty -m Locked || echo git refused; echo | gpg --sign >/dev/null || echo gpg refused
		git config gpg.program "$PWD/mine"; git commit -qS --allow-empty -m Locked || echo mine refused
		echo | $unlocked --sign >/dev/null; git commit -qS --allow-empty -m Unlocked; git log --format='%s %G?'; ls`})
	testkit.Contains(t, output, "git refused", "gpg refused", "mine refused", "Unlocked G\nmine\nspy\nused")
	testkit.Lacks(t, output, "asked")
}
