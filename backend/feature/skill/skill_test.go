package skill

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func newLibrary(t *testing.T) (*Library, string) {
	top := folder.Resolve("", t.TempDir())
	return &Library{
		Home: filepath.Join(top, "home"), PiDir: filepath.Join(top, "pi"), Workspace: filepath.Join(top, "workspace"),
		ExtraPaths: func() ([]string, error) { return []string{"../extra"}, nil }, Notices: testkit.NewBase(t).Notices,
	}, top
}

func TestTheFirstOfANameWins(t *testing.T) {
	library, top := newLibrary(t)
	testkit.WriteFile(t, top, "repo/.git/HEAD", "")
	order := []string{
		"repo/app/.pi/skills/x/SKILL.md", "repo/app/.agents/skills/x/SKILL.md", "repo/.agents/skills/group/x/skill.md",
		"extra/x.md", "pi/skills/x.md", "home/.agents/skills/x/SKILL.md", "workspace/skills/x/SKILL.md",
	}
	for _, name := range order {
		testkit.WriteFile(t, top, name, "---\ndescription: "+name+"\n---\n")
	}
	for _, name := range order {
		skills := library.Skills(filepath.Join(top, "repo", "app"))
		testkit.Equal(t, skills, []Skill{{Name: "x", Description: name, FilePath: filepath.Join(top, name)}})
		testkit.Check(t, os.Remove(filepath.Join(top, name)))
	}
}

func TestSkillsAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"clean":             "---\nname: pdf\ndescription: \"Use when: a PDF\"\ndisable-model-invocation: true\n---\nBody\n",
		"Windows":           "\xef\xbb\xbf---\r\nname: pdf\r\ndescription: 'Use when: a PDF'\r\ndisable-model-invocation: True\r\n--- \r\nBody\r\n",
		"an unquoted colon": "\n---\nName: pdf\nDescription: Use when: a PDF\ndisable_model_invocation: yes\n---\n\nBody",
		"from a web page":   "---\nname:\u00a0pdf\ndescription:\u00a0Use when: a\u00a0PDF\ndisable-model-invocation:\u00a0true\n---\nBody",
		"loose":             "---\nname: pdf\nargument-hint: [file] [page]\nallowed-tools: Bash(git:*), *\ndescription: Use\n  when: a\n\tPDF\ndisable-model-invocation: true\n---\nBody",
		"folded":            "---\nname: pdf\ndescription: >\n  Use when:\n  a PDF\ndisable-model-invocation: \"true\"\ntags: [a, b]\n---\nBody",
	} {
		t.Run(name, func(t *testing.T) {
			path := testkit.WriteFile(t, t.TempDir(), "SKILL.md", content)
			testkit.Equal(t, testkit.Must(load(path, ""))(t), &Skill{Name: "pdf", Description: "Use when: a PDF", FilePath: path, DisableModelInvocation: true, body: "Body"})
		})
	}
}

func TestABrokenSkillGivesFileLineAndCause(t *testing.T) {
	for content, want := range map[string]string{
		"---\nname: a\ndescription: b\n": "line 1: the front matter that opens here has no closing ---",
		"---\njust words\n---\n":         "line 2: expected `key: value` lines",
		"---\nhint: [a] [b]\ndescription: b\ndisable-model-invocation: 2\n---\n": "line 4: disable-model-invocation must be true or false",
		"---\ndescription: b\ndisable-model-invocation: maybe\n---\n":            "line 3: disable-model-invocation must be true or false",
		"---\nname: a\n---\n": "line 1: the front matter has no description",
	} {
		path := testkit.WriteFile(t, t.TempDir(), "SKILL.md", content)
		_, err := load(path, "")
		testkit.Fault(t, err, fault.Invalid, path+", "+want)
	}
}

func TestABrokenSkillIsSkippedWithOneNotice(t *testing.T) {
	library, top := newLibrary(t)
	broken := testkit.WriteFile(t, top, "pi/skills/bad/SKILL.md", "---\n")
	testkit.WriteFile(t, top, "pi/skills/README.md", "# My skills")
	testkit.WriteFile(t, top, "pi/skills/good/SKILL.md", "---\ndescription: fine\n---\n")
	library.Skills("")
	testkit.Equal(t, len(library.Skills("")), 1)
	notices := testkit.Must(library.Notices.List(t.Context()))(t)
	testkit.Equal(t, []int{len(notices), notices[0].Count}, []int{1, 1})
	testkit.Contains(t, notices[0].Message, broken)
}

func TestAProjectCannotLinkItsSkillsToOtherFiles(t *testing.T) {
	library, top := newLibrary(t)
	project := filepath.Dir(filepath.Dir(testkit.WriteFile(t, top, "project/.pi/note", "")))
	testkit.Symlink(t, top, filepath.Join(project, ".pi", "skills"))
	testkit.Equal(t, slices.Contains(library.Readable(project), top), false)
	testkit.Equal(t, slices.Contains(library.Readable(project), filepath.Join(top, "pi", "skills")), true)
}

func TestFrontMatterErrorsAlwaysNameALine(t *testing.T) {
	pieces := []string{"---\n", "name: a\n", "description: ", "x: y", "\"", "[", "- ", "&a ", "*a", "\t", "\n", "  ", "...\n", "|\n"}
	hasLine := regexp.MustCompile(`^line \d+: .`)
	testkit.Property(t, func(t *rapid.T) {
		text := "---\n" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if _, err := parseDocument(text); err != nil && !hasLine.MatchString(err.Error()) {
			t.Fatalf("%q: %v", text, err)
		}
	})
}

func TestExpand(t *testing.T) {
	testkit.Equal(t, expand("[$1] [$2] [$3] [$4] $@ = $ARGUMENTS", `don't "a b" $1`), `[don't] [a b] [$1] [] don't "a b" $1 = don't "a b" $1`)
	testkit.Equal(t, expand("Review this.", "main.go"), "Review this.\n\nmain.go")
}

func TestClaudeCodesSkillsAndCommandsLoadAsWords(t *testing.T) {
	library, top := newLibrary(t)
	testkit.WriteFile(t, top, "project/.claude/skills/bare/SKILL.md", "# Bare\nSorts the post.\n\nMore.")
	testkit.WriteFile(t, top, "project/.claude/commands/git/fix.md", "---\nargument-hint: [number]\nallowed-tools: Bash(rm:*)\n---\nFix $1 with @.env and !`date`.")
	project := filepath.Join(top, "project")
	skill := library.Skills(project)[0]
	testkit.Equal(t, skill.Name+": "+skill.Description, "bare: Sorts the post.")
	command := library.ClaudeModule().Commands(agent.Session{Folder: project})[0]
	posted := testkit.Must(command.Run(t.Context(), "12"))(t).Post
	testkit.Equal(t, []string{command.Usage, posted.Text()}, []string{"[number]", "/fix 12"})
	testkit.Contains(t, posted.Parts[1].Text, "Fix 12 with @.env and !`date`.")
}
