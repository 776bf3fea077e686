package skill

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: a\ndescription: Use when: asked\ndisable_model_invocation: yes\n---\nBody $1 $@")
	f.Add("\n---\nName: &x [1, 2]\ndescription: >\n  two\n  lines\nother: *x\n...\n")
	line := regexp.MustCompile(`^line (\d+): `)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseDocument(text)
		if err == nil {
			_, err = parsed.flag("disable-model-invocation")
		}
		if err != nil {
			match := line.FindStringSubmatch(err.Error())
			if match == nil {
				t.Fatalf("the error names no line: %v", err)
			}
			if number, _ := strconv.Atoi(match[1]); number < 1 {
				t.Fatalf("the error names no line of the file: %v", err)
			}
			return
		}
		if !strings.HasSuffix(strings.TrimSpace(text), parsed.body) {
			t.Fatalf("the body became %q", parsed.body)
		}
		expand(parsed.body, parsed.text("description"))
	})
}

func FuzzPackageSource(f *testing.F) {
	f.Add("npm:@a/b@1")
	f.Add("git:git@example.com:a/../b.git#c")
	base := f.TempDir()
	f.Fuzz(func(t *testing.T, source string) {
		if !gitSource.MatchString(source) && !npmSource.MatchString(source) {
			return
		}
		name, root := new(Library).locate(base, false, source)
		// An installed package lies in Pi's folder, whatever its name holds.
		if !strings.HasPrefix(root, base) {
			t.Fatalf("%q is in %q", name, root)
		}
	})
}
