package engine_test

import (
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"sidepocket/backend/testkit"
)

var (
	madeTable = regexp.MustCompile(`(?:CREATE (?:VIRTUAL )?TABLE(?: IF NOT EXISTS)?|RENAME TO)\s+(\w+)`)
	// tableList matches where SQL names tables: one, or several with commas and aliases.
	tableList = regexp.MustCompile(`\b(?:FROM|JOIN|INTO|UPDATE(?: OR [A-Z]+)?|TABLE|IN)\s+((?:\w+(?:\s+(?:AS\s+)?[a-z]\w*)?\s*,\s*)*\w+)`)
	listed    = regexp.MustCompile(`(?:^|,)\s*(\w+)`)
)

// sharedTables gives the tables that string literals in more than one folder name, with those folders.
// Beside the backend's own source it reads extra, which is source by folder.
func sharedTables(t *testing.T, extra map[string]string) map[string][]string {
	users := map[string][]string{}
	read := func(source []byte, folder string) {
		var tokens scanner.Scanner
		tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
		for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
			if kind != token.STRING {
				continue
			}
			for _, list := range tableList.FindAllStringSubmatch(text, -1) {
				for _, name := range listed.FindAllStringSubmatch(list[1], -1) {
					users[name[1]] = append(users[name[1]], folder)
				}
			}
		}
	}
	eachSourceFile(t, func(path, folder string) { read(testkit.Must(os.ReadFile(path))(t), folder) })
	for folder, source := range extra {
		read([]byte(source), folder)
	}
	shared := map[string][]string{}
	for _, path := range testkit.Must(filepath.Glob("../../base/store/migrations/*.sql"))(t) {
		for _, table := range madeTable.FindAllStringSubmatch(string(testkit.Must(os.ReadFile(path))(t)), -1) {
			if folders := slices.Compact(slices.Sorted(slices.Values(users[table[1]]))); len(folders) > 1 {
				shared[table[1]] = folders
			}
		}
	}
	return shared
}

func TestAPackageQueriesOnlyItsOwnTables(t *testing.T) {
	for table, folders := range sharedTables(t, nil) {
		t.Errorf("%v all query the table %s. Its owner should offer a named query, as core/session/sessiondb does.", folders, table)
	}
}

func TestSQLOnAnotherPackagesTableIsFound(t *testing.T) {
	shared := sharedTables(t, map[string]string{"feature/toy": `
		// A comment may say FROM goals.
		const list, drop = "SELECT * FROM toys t, inbox JOIN people ON 1", "UPDATE OR IGNORE schedules SET paused = 1"
		const words = "Toys from lessons"`})
	for table, want := range map[string][]string{
		"inbox": {"core/session", "feature/toy"}, "people": {"core/people", "feature/toy"}, "schedules": {"feature/schedule", "feature/toy"},
		"goals": nil, "lessons": nil,
	} {
		testkit.Equal(t, shared[table], want)
	}
}
