package engine_test

import (
	"archive/zip"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/telegram"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/botserver"
	"sidepocket/backend/testkit/githubserver"
	"sidepocket/backend/testkit/modelserver"
)

// A kept folder is a home folder as one released version left it, in a zip with kept.json. None is ever changed or removed.
const keptFolders = "testdata/kept"

// keptNotes is kept.json.
type keptNotes struct {
	// Home is where the folder was made, and Now when.
	Home string
	Now  time.Time
	// Keychain holds made-up secrets, under the accounts that a later version must still look in.
	Keychain map[string]string
	// Readings is what that version's services said of the folder.
	Readings map[string]any
}

// readings asks every service what it holds.
func (a *app) readings(now time.Time) (readings map[string]any) {
	t, ctx := a.t, a.t.Context()
	all := map[string]any{"settings": a.Settings.All(), "profile": a.Workspace.Space(agent.Owner).Profile(), "mcp": a.MCP.List()}
	into := func(name string) func(any, error) {
		return func(value any, err error) {
			testkit.Check(t, err)
			all[name] = value
		}
	}
	into("sessions")(a.Sessions.List(ctx))
	into("search")(a.Sessions.Search(ctx, "rounding"))
	into("grants")(a.Gate.Grants(ctx))
	into("notices")(a.Notices.List(ctx))
	into("spend")(a.Spend.Report(ctx, now, 30))
	into("payers")(a.Spend.Payers(ctx))
	into("people")(a.People.List(ctx))
	into("schedules")(a.Schedules.List(ctx, 0))
	into("lessons")(a.Memory.Lessons(ctx))
	into("routines")(a.Phones.Routines.List(ctx))
	into("watches")(a.Watches.List(ctx, 0))
	for _, each := range testkit.Must(a.Sessions.List(ctx))(t) {
		named := func(what string) func(any, error) { return into(fmt.Sprint(what, " ", each.ID)) }
		named("view")(a.Sessions.Open(ctx, each.ID, 0))
		named("draft")(a.Drafts.Text(ctx, each.ID))
		named("pictures")(a.Drafts.Pictures(ctx, each.ID))
		named("changes")(a.Changes.List(ctx, each.ID))
		named("links")(a.Team.List(ctx, each.ID))
		named("goal")(a.Goals.Get(ctx, each.ID))
	}
	return decoded[map[string]any](t, string(testkit.Must(json.Marshal(all))(t)))
}

// expectWithin fails for whatever was there and is now missing or different. A later version may add fields.
func expectWithin(t *testing.T, path string, was, now any) {
	t.Helper()
	oldFields, isObject := was.(map[string]any)
	oldItems, isList := was.([]any)
	fields, _ := now.(map[string]any)
	switch items, _ := now.([]any); {
	case isObject:
		for name, value := range oldFields {
			expectWithin(t, path+"."+name, value, fields[name])
		}
	case isList && len(items) == len(oldItems):
		for i, value := range oldItems {
			expectWithin(t, fmt.Sprint(path, ".", i), value, items[i])
		}
	case !reflect.DeepEqual(was, now):
		t.Errorf("%s was %v, and is %v", path, was, now)
	}
}

// rowCounts counts the rows of each of our tables.
func rowCounts(t testing.TB, db *sql.DB) map[string]any {
	counts := map[string]any{}
	for _, table := range texts(t, db, `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name != 'goose_db_version'`) {
		counts[table] = texts(t, db, `SELECT count(*) FROM `+table)[0]
	}
	return counts
}

func texts(t testing.TB, db *sql.DB, query string, args ...any) (texts []string) {
	rows := testkit.Must(db.Query(query, args...))(t)
	defer rows.Close()
	for rows.Next() {
		var text string
		testkit.Check(t, rows.Scan(&text))
		texts = append(texts, text)
	}
	testkit.Check(t, rows.Err())
	return texts
}

func openDatabase(t testing.TB, dataDir string) *sql.DB {
	return testkit.Must(sql.Open("sqlite3", filepath.Join(dataDir, "sidepocket.db")))(t)
}

// rehome rewrites the stored paths for the place where a folder was unpacked, and counts its rows.
func (a *app) rehome(from string) map[string]any {
	db := openDatabase(a.t, a.DataDir)
	defer db.Close()
	counts := rowCounts(a.t, db)
	for table := range counts {
		for _, column := range texts(a.t, db, `SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'`, table) {
			testkit.Must(db.Exec(fmt.Sprintf(`UPDATE %s SET "%s" = replace("%[2]s", ?1, ?2) WHERE instr("%[2]s", ?1)`, table, column), from, a.home))(a.t)
		}
	}
	return counts
}

func (a *app) useKeys(keys *testkit.Keychain) {
	a.Telegram.Keychain, a.Watches.Keychain, a.MCP.Keychain = keys, keys, keys
}

func TestEveryKeptDataFolderOpensWhole(t *testing.T) {
	archives := testkit.Must(filepath.Glob(filepath.Join(keptFolders, "*.zip")))(t)
	if len(archives) == 0 {
		t.Fatal("no data folder is kept")
	}
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := testkit.Must(zip.OpenReader(path))(t)
			defer archive.Close()
			opensWhole(t, archive)
		})
	}
}

func opensWhole(t *testing.T, archive fs.FS) {
	a := newApp(t, modelserver.Anthropic)
	testkit.Check(t, a.Close())
	testkit.Check(t, os.RemoveAll(a.DataDir))
	testkit.Check(t, os.CopyFS(a.home, archive))
	written := string(testkit.Must(fs.ReadFile(archive, "kept.json"))(t))
	home := decoded[keptNotes](t, written).Home
	notes, rows, keys := decoded[keptNotes](t, strings.ReplaceAll(written, home, a.home)), a.rehome(home), &testkit.Keychain{}
	for account, secret := range notes.Keychain {
		keys.Store(account, secret)
	}
	a.open()
	a.useKeys(keys)

	db := openDatabase(t, a.DataDir)
	defer db.Close()
	// What these tables and the packs held has moved. The readings and the Undo below show that it arrived.
	for _, table := range []string{"change_files", "change_baseline", "change_contents"} {
		delete(rows, table)
	}
	expectWithin(t, "rows", rows, rowCounts(t, db))
	// This default, which was never stored, has become auto.
	delete(notes.Readings["settings"].(map[string]any), "agent.systemPromptMode")
	expectWithin(t, "readings", notes.Readings, a.readings(notes.Now))
	testkit.Check(t, fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(name) != ".db" && filepath.Ext(name) != ".pack" {
			testkit.Equal(t, testkit.Must(os.ReadFile(filepath.Join(a.home, name)))(t), testkit.Must(fs.ReadFile(archive, name))(t))
		}
		return err
	}))
	testkit.Check(t, a.DB.Check(t.Context()))

	// The keychain and Telegram's links are not among the readings.
	server := testkit.Must(a.MCP.Config(t.Context(), 1))(t)
	bot := testkit.Must(a.Telegram.Status(t.Context()))(t)
	testkit.Equal(t, []any{len(server.Headers), bot.Bot != "", len(bot.Accounts)}, []any{1, true, 2})
	// Their servers are gone, so the tokens cannot be tried. Forgetting GitHub's shows that its account has the same name.
	github := testkit.Must(keys.Get(t.Context(), "github:"+a.Watches.Account().BaseURL))(t)
	testkit.Check(t, a.Watches.ForgetToken(t.Context()))
	forgotten := testkit.Must(keys.Get(t.Context(), "github:"+a.Watches.Account().BaseURL))(t)
	token := testkit.Must(keys.Get(t.Context(), telegram.TokenAccount))(t)
	testkit.Equal(t, []string{github, forgotten, token}, []string{githubserver.Token, "", botserver.Token})

	// It can be used, too: a drop-in has its documents, a turn can be undone, and a session goes on with its picture.
	a.Extensions.Start()
	a.Extensions.Ready(t.Context())
	testkit.Equal(t, a.route("count", "GET", "1", nil).Body, `[{"n":1},{"n":1}]`)
	testkit.Equal(t, a.file("total.txt"), "rounded once\n")
	testkit.Equal(t, a.undo(1), "Restored total.txt; Deleted built")
	testkit.Equal(t, a.file("total.txt"), "rounded early\n")
	a.redo(1)
	testkit.Equal(t, a.file("total.txt"), "rounded once\n")
	a.turn(1, "And now?", say("Still here."))
	testkit.Equal(t, []any{a.last(1), a.lastRequest().Messages[0].Images}, []any{"assistant: Still here.", 1})
}
