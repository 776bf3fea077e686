package skill

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/testkit"
)

func TestSkillsComeFromWherePiLooks(t *testing.T) {
	home := folder.Resolve("", t.TempDir())
	library := &Library{Home: home, PiDir: filepath.Join(home, "pi"), Workspace: filepath.Join(home, "space"),
		ExtraPaths: func() ([]string, error) { return nil, nil }, Notices: testkit.NewBase(t).Notices}
	for path, text := range map[string]string{
		"pi/settings.json": `{"skills": ["!old-*", "+skills/old-kept", "-skills/dropped/SKILL.md"], "packages": ["npm:@acme/kit@1.2", "git:github.com/ada/tools@v1",
			{"source": "https://example.org/ada/some.git", "skills": ["chosen*"]}, {"source": "~/local", "skills": []}, "npm:both", "npm:absent"]}`,
		"pi/npm/node_modules/@acme/kit/package.json": `{"pi": {"skills": ["./packs/*", "!unfinished", "../../stray"]}}`,
		"project/.pi/settings.json":                  `{"skills": ["../docs", "~/shared", "!muted"], "packages": ["npm:both@2"]}`,
		"project/.git/HEAD":                          "",
		"shared/diary.md":                            "---\ndescription: Private\n---\n",
	} {
		testkit.WriteFile(t, home, path, text)
	}
	want := []string{"pi/skills/plain", "pi/skills/old-kept", "pi/npm/node_modules/@acme/kit/packs/packed", "pi/git/github.com/ada/tools/skills/cloned",
		"pi/git/example.org/ada/some/skills/chosen", "project/docs/documented", "shared/common", "project/.pi/npm/node_modules/both/skills/newer"}
	for _, dir := range slices.Concat(want, []string{"pi/skills/old-one", "pi/skills/dropped", "pi/npm/node_modules/@acme/kit/packs/unfinished", "pi/npm/node_modules/stray",
		"pi/git/example.org/ada/some/skills/other", "local/skills/none", "project/.agents/skills/muted", "pi/npm/node_modules/both/skills/older"}) {
		testkit.WriteFile(t, home, dir+"/SKILL.md", "---\ndescription: About it\n---\nBody")
	}
	project := filepath.Join(home, "project")
	var got []string
	for _, each := range library.Skills(project) {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(filepath.Dir(each.FilePath), home)[1:]))
	}
	testkit.Equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	// A project's settings open nothing outside it.
	readable := library.Readable(project)
	testkit.Equal(t, []bool{slices.Contains(readable, filepath.Join(home, "shared")), slices.Contains(readable, filepath.Join(home, "pi/git/github.com/ada/tools/skills"))}, []bool{false, true})
}
