package review

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/testkit"
)

func FuzzPatch(f *testing.F) {
	f.Add("a\r\n+b\r\n@@\r\n1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\nc", "\\\n@@\n1\n2\n3\n4\n5\n6\n7\n-c\n")
	f.Add("a\r\n\n", "b\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		of := func(text string) *version {
			return &version{exists: true, read: true, source: "disk:a", size: int64(len(text)), data: []byte(text)}
		}
		c := &change{pairs: [][2]*version{{of(before), of(after)}}}
		c.describe()
		old, oldIsText := c.first().text()
		want, isText := c.last().text()
		if !oldIsText || !isText {
			return
		}
		if strings.HasPrefix(c.Patch, `\ The line ends are mixed`) || strings.Contains(c.Patch, "\n\\ The line ends are mixed") {
			old.Text, want.Text = withCR(old), withCR(want)
		}
		// Applied to the old text, the patch gives the new one.
		lines, got, at := slices.Collect(strings.Lines(old.Text)), "", 0
		added, removed := 0, 0
		for line := range strings.Lines(regexp.MustCompile(`(?m)^\\ No newline.*\n`).ReplaceAllString(c.Patch, "")) {
			switch line[0] {
			case '@':
				var from int
				testkit.Must(fmt.Sscanf(line, "@@ -%d", &from))(t)
				got, at = got+strings.Join(lines[at:max(from-1, 0)], ""), max(from-1, 0)
			case '+':
				got, added = got+line[1:], added+1
			case ' ', '-':
				testkit.Equal(t, strings.TrimSuffix(line[1:], "\n"), strings.TrimSuffix(lines[at], "\n"))
				if at++; line[0] == ' ' {
					got += line[1:]
				} else {
					removed++
				}
			}
		}
		got += strings.Join(lines[at:], "")
		testkit.Equal(t, []any{got == want.Text || got == want.Text+"\n", added, removed}, []any{true, c.Added, c.Removed})
	})
}

func FuzzStatus(f *testing.F) {
	f.Add("? a  \"b\" -> c\n")
	f.Fuzz(func(t *testing.T, name string) {
		top, staged, loose := folder.Resolve("", t.TempDir()), name+".a", name+".b"
		if strings.ContainsAny(name, "/\\:") || os.WriteFile(filepath.Join(top, staged), nil, 0o644) != nil {
			return
		}
		add := exec.Command("sh", "-c", "git init -q --template= && git add .")
		add.Dir, add.Env = top, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		testkit.Check(t, add.Run())
		testkit.WriteFile(t, top, loose, "")
		var paths []string
		for _, c := range testkit.Must(inRepository(t.Context(), top, Uncommitted, &Comparison{}))(t) {
			paths = append(paths, c.Status+" "+c.Path)
		}
		testkit.Equal(t, paths, []string{"added " + staged, "added " + loose})
	})
}
