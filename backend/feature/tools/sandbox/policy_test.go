//go:build unix

package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/testkit"
)

func TestTheDeepestAndThenTheStrictestRuleDecides(t *testing.T) {
	path := rapid.Custom(func(t *rapid.T) string {
		return "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "ab", "b"}), 1, 3).Draw(t, "parts"), "/")
	})
	testkit.Property(t, func(t *rapid.T) {
		var p policy
		for _, each := range rapid.SliceOf(path).Draw(t, "rules") {
			p.add(right(rapid.IntRange(0, 2).Draw(t, "right")), each)
		}
		file, want := path.Draw(t, "file"), rule{}
		for _, r := range p.rules {
			if strings.HasPrefix(file+"/", r.path+"/") && (len(r.path) > len(want.path) || (r.path == want.path && r.right > want.right)) {
				want = r
			}
		}
		if got, found := ruleFor(p.ordered(), file); found != (want.path != "") || got.right != want.right {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestManyFilesBecomeTheirFolders(t *testing.T) {
	paths := []string{"/top/film.mov"}
	for i := range 5000 {
		paths = append(paths, fmt.Sprintf("/top/photos/%d/%d.jpg", i%3, i))
	}
	testkit.Equal(t, fewer(paths, "/top"), []string{"/top/film.mov", "/top/photos/0", "/top/photos/1", "/top/photos/2"})
}

func TestThePathShowsToolchainsAndNoDocuments(t *testing.T) {
	home := t.TempDir()
	for name := range strings.FieldsSeq("tools/node/bin/node tools/node/lib/node_modules/x project/bin/x project/.env Desktop/x .cargo/bin/cargo") {
		testkit.WriteFile(t, home, name, "")
	}
	s := Service{Options: Options{Places: rules.Places{Home: home, Data: filepath.Join(home, ".data")}}}
	visible := s.toolchains([]string{strings.ReplaceAll("PATH=~:/:.:~/tools/node/bin:~/project/bin:~/Desktop", "~", home)})
	testkit.Equal(t, slices.DeleteFunc(visible, func(dir string) bool { return strings.Contains(" "+systemDirs+" ", " "+dir+" ") }),
		[]string{home + "/.cargo/bin", home + "/tools/node", home + "/tools/node/bin", home + "/project/bin"})
}

func TestSeatbeltGetsPathsAsParametersInOrder(t *testing.T) {
	const dir = `/a"))(allow default`
	p := &policy{dir: dir, temporary: "/t", reserved: []string{dir + "/.git"}, ports: []int{2}}
	p.add(hidden, dir+"/.env")
	p.add(mayWrite, dir)
	arguments := seatbelt(p, []int{1, 2})
	testkit.Equal(t, arguments[:3], []string{"-DP0=" + dir, "-DP1=" + dir + "/.env", "-DP2=" + dir + "/.git"})
	profile := arguments[len(arguments)-1]
	testkit.Contains(t, profile, "(deny default)", "(param \"P0\")))\n(deny file-read-data file-write* file-link (subpath (param \"P1\")))", `"localhost:1"`)
	testkit.Contains(t, profile, "(allow file-read* file-read-data file-write* file-link ") // Or what lies in a hidden folder could not be opened again.
	testkit.Lacks(t, profile, "allow default", `"localhost:2"`)
}
