package engine_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/schedule/when"
	"sidepocket/backend/front/cli"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
)

const repository = "../../.."

var (
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	codeSpan  = regexp.MustCompile("`([^`\n]+)`")
)

// manual returns each page's text by its path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/guides/*.md"} {
		for _, path := range testkit.Must(filepath.Glob(filepath.Join(repository, pattern)))(t) {
			pages[path] = string(testkit.Must(os.ReadFile(path))(t))
		}
	}
	return pages
}

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// snippets returns a page's code spans, and the lines of its code blocks.
func snippets(page string) []string {
	lines := strings.Split(strings.Join(codeBlock.FindAllString(page, -1), "\n"), "\n")
	return append(lines, captures(codeSpan, codeBlock.ReplaceAllString(page, ""))...)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading, mark := regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile(`(?m)^#+ (.+)`), regexp.MustCompile(`[^\w -]`)
	pages, linked := manual(t), map[string]bool{}
	for path, page := range pages {
		for _, target := range captures(link, page) {
			name, anchor, _ := strings.Cut(target, "#")
			file := path
			if name != "" {
				file = filepath.Join(filepath.Dir(path), name)
				linked[file] = true
			}
			_, err := os.Stat(file)
			if err != nil || anchor != "" && !slices.ContainsFunc(captures(heading, pages[file]), func(title string) bool {
				return strings.ReplaceAll(mark.ReplaceAllString(strings.ToLower(title), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s links to %s, which is not there", path, target)
			}
		}
	}
	for path := range pages {
		if !linked[path] {
			t.Errorf("nothing links to %s", path)
		}
	}
}

func TestTheManualsCommandsExist(t *testing.T) {
	a := newApp(t, modelserver.Anthropic)
	slash := []string{"/!", "/NAME", "/name", "/server", "/skill", "/sessions", "/use", "/newbot"} // Patterns, and Telegram's.
	repo := exec.Command("sh", "-ec", "git init -q; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First")
	repo.Dir = a.dir
	testkit.Must(repo.Output())(t)
	a.server.Script(say("Hello"))
	apart := a.wait(testkit.Must(a.Worktrees.Start(t.Context(), a.settings(agent.Ask), post("Hello")))(t).Session)
	for _, id := range []int64{apart, testkit.Must(a.Assistant.Chat(t.Context(), agent.Owner))(t).ID} {
		for _, command := range testkit.Must(a.Runner.Commands(t.Context(), id, session.Settings{}))(t) {
			slash = append(slash, "/"+command.Name)
		}
	}
	makefile := string(testkit.Must(os.ReadFile(filepath.Join(repository, "Makefile")))(t))
	slashCommand := regexp.MustCompile(`^(/[\w!]+)($|[ :])`)
	for path, page := range manual(t) {
		for _, snippet := range snippets(page) {
			words := strings.Fields(snippet)
			switch name := captures(slashCommand, snippet); {
			case len(name) > 0 && name[0] != "/tmp" && !slices.Contains(slash, name[0]):
				t.Errorf("%s: %s is no slash command", path, name[0])
			case len(words) > 1 && words[0] == "make" && !regexp.MustCompile(`(?m)^([\w-]+ )*`+words[1]+`( [\w-]+)*:`).MatchString(makefile):
				t.Errorf("%s: %s has no target", path, snippet)
			case len(words) > 1 && words[0] == "sidepocket":
				a.checkCommandLine(path, strings.Join(words[1:], " "))
			}
		}
	}
}

// checkCommandLine parses an example with all of its options, and applies one that sets a setting.
func (a *app) checkCommandLine(page, line string) {
	line, _, _ = strings.Cut(line, " <")
	line, _, _ = strings.Cut(line, " #")
	words := testkit.Must(shell.Fields(strings.NewReplacer("[", "", "]", "").Replace(line), nil))(a.t)
	var problem strings.Builder
	if cli.Parse(words, io.Discard, &problem).Status != cli.ExitDone {
		a.t.Errorf("%s: sidepocket %s: %s", page, line, &problem)
	} else if strings.HasPrefix(line, "config set") {
		testkit.Check(a.t, a.Settings.Set(words[2], words[3]))
	}
}

func TestTheManualNamesEverySetting(t *testing.T) {
	var named []string
	for _, page := range manual(t) {
		named = append(named, snippets(page)...)
	}
	for key := range newApp(t, modelserver.Anthropic).Settings.All() {
		if !slices.Contains(named, key) {
			t.Errorf("the manual lacks the setting %s", key)
		}
	}
}

func TestTheManualsTimePhrasesAreUnderstood(t *testing.T) {
	_, table, _ := strings.Cut(manual(t)[filepath.Join(repository, "docs/schedules.md")], "| Kind | Examples |")
	table, _, _ = strings.Cut(table, "\n\n")
	phrases := captures(codeSpan, table)
	testkit.Equal(t, len(phrases) > 20, true)
	for _, phrase := range phrases {
		if _, err := when.Parse(phrase, time.Date(2026, 12, 1, 8, 0, 0, 0, time.UTC)); err != nil {
			t.Errorf("%s: %v", phrase, err)
		}
	}
}
