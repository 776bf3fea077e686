package store

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sidepocket/backend/base/fault"
)

func open(t *testing.T) (*DB, string) {
	t.Helper()
	// The characters that mean something in an SQLite address.
	path := filepath.Join(t.TempDir(), "my #1 100% data?.db")
	if runtime.GOOS == "windows" {
		path = strings.ReplaceAll(path, "?", "")
	}
	db, err := Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db, path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFault(t *testing.T, err error, part string) {
	t.Helper()
	if fault.KindOf(err) != fault.Storage || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want a storage fault with %q", err, part)
	}
}

func scalar(t *testing.T, db *sql.DB, query string) (value string) {
	t.Helper()
	check(t, db.QueryRow(query).Scan(&value))
	return value
}

// withFuture adds a migration that a later version might bring.
func withFuture(t *testing.T, statements string) fs.FS {
	files := fstest.MapFS{"9000_future.sql": {Data: []byte("-- +goose Up\n" + statements)}}
	entries, err := fs.ReadDir(migrations(), ".")
	check(t, err)
	for _, entry := range entries {
		data, err := fs.ReadFile(migrations(), entry.Name())
		check(t, err)
		files[entry.Name()] = &fstest.MapFile{Data: data}
	}
	return files
}

func TestWritesAreDurableAndPrivate(t *testing.T) {
	db, path := open(t)
	if got := scalar(t, db.writer, `SELECT journal_mode || synchronous || foreign_keys FROM pragma_journal_mode, pragma_synchronous, pragma_foreign_keys`); got != "wal21" {
		t.Errorf("journal mode, synchronous and foreign keys are %s", got)
	}
	info, err := os.Stat(path)
	check(t, err)
	if info.Size() == 0 || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
		t.Errorf("the file has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestAMigrationIsBackedUpAndAllOrNothing(t *testing.T) {
	db, path := open(t)
	check(t, db.Exec(`INSERT INTO settings VALUES ('kept', '1')`))
	if db.migrate(t.Context(), withFuture(t, "DELETE FROM settings;\nNOT SQL;")) == nil {
		t.Fatal("a broken migration passed")
	}
	if scalar(t, db.readers, `SELECT count(*) FROM settings`) != "1" {
		t.Fatal("half a migration was applied")
	}

	check(t, db.migrate(t.Context(), withFuture(t, "DELETE FROM settings;")))
	backups, err := filepath.Glob(filepath.Join(filepath.Dir(path), "*.backup"))
	if err != nil || len(backups) != 1 {
		t.Fatalf("backups: %q, %v", backups, err)
	}
	backup, err := Open(t.Context(), backups[0])
	check(t, err)
	defer backup.Close()
	if scalar(t, backup.readers, `SELECT key FROM settings`) != "kept" {
		t.Fatal("the backup lacks the data")
	}

	check(t, db.Close())
	_, err = Open(t.Context(), path)
	wantFault(t, err, path+" was written by a newer Sidepocket")
}

func TestOnlyTheLatestBackupsAreKept(t *testing.T) {
	db, path := open(t)
	for days, name := range []string{"v10.backup", "v9.backup", "v8.backup", "v7.backup", "mine.backup"} {
		check(t, os.WriteFile(path+"."+name, nil, 0o600))
		check(t, os.Chtimes(path+"."+name, time.Time{}, time.Now().AddDate(0, 0, -days-1)))
	}
	check(t, db.migrate(t.Context(), withFuture(t, "DELETE FROM settings;")))
	backups, err := filepath.Glob(path + ".*.backup")
	check(t, err)
	if len(backups) != keptBackups+1 || slices.Contains(backups, path+".v8.backup") || !slices.Contains(backups, path+".mine.backup") {
		t.Fatalf("backups: %q", backups)
	}
}

func TestADamagedDatabaseIsRefusedAndKept(t *testing.T) {
	for _, content := range []string{strings.Repeat("not a database ", 500), ""} {
		path := filepath.Join(t.TempDir(), "sidepocket.db")
		check(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := Open(t.Context(), path)
		wantFault(t, err, path+" is damaged. Restore it")
		if kept, _ := os.ReadFile(path); string(kept) != content {
			t.Fatal("the file was changed")
		}
	}
}

func TestTheLogOfADatabaseThatWasMovedAwayIsNotReplayed(t *testing.T) {
	db, path := open(t)
	check(t, db.Exec(`INSERT INTO settings VALUES ('old', '1')`))
	log, err := os.ReadFile(path + "-wal")
	check(t, err)
	path = filepath.Join(t.TempDir(), "sidepocket.db")
	check(t, os.WriteFile(path+"-wal", log, 0o600))
	fresh, err := Open(t.Context(), path)
	check(t, err)
	defer fresh.Close()
	if scalar(t, fresh.readers, `SELECT count(*) FROM settings`) != "0" {
		t.Fatal("the old log was read into the new database")
	}
}

func TestAFullDiskSaysSo(t *testing.T) {
	db, _ := open(t)
	scalar(t, db.writer, `PRAGMA max_page_count = 1`)
	wantFault(t, db.Exec(`INSERT INTO settings VALUES ('big', ?)`, strings.Repeat("x", 1<<20)), "is full. Free some space")
}
