// Package store is the SQLite connection, its transactions and its migrations. Each feature owns its own queries.
package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
)

// Querier runs queries, in a transaction or outside one.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// DB is an open database: one writer, so that transactions queue instead of failing, and a pool of readers.
type DB struct {
	Querier
	path    string
	readers *sql.DB
	writer  *sql.DB
}

// Open opens or creates the database and brings its schema up to date.
// A damaged or newer database is refused and left as it is.
func Open(ctx context.Context, path string) (*DB, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = create(ctx, path)
	} else if err == nil && info.Size() == 0 {
		// SQLite would take it for a new database, and hide the loss.
		err = sqlite3.Error{Code: sqlite3.ErrCorrupt}
	}
	if err != nil && fault.KindOf(err) != fault.Storage {
		err = (&DB{path: path}).failure(err)
	}
	if err != nil {
		return nil, err
	}
	return connect(ctx, path)
}

// create builds a database under another name, so that one under its real name is never empty or half made.
func create(ctx context.Context, path string) error {
	fresh := path + ".new"
	for _, side := range []string{"-wal", "-shm", "-journal"} {
		// What is left of an attempt, or of a database that was moved away, must not be read into this one.
		_ = os.Remove(fresh + side)
		_ = os.Rename(path+side, path+side+".orphaned")
	}
	// SQLite would make the file readable by everyone. It gives its side files the same mode.
	if err := os.WriteFile(fresh, nil, 0o600); err != nil {
		return err
	}
	db, err := connect(ctx, fresh)
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	return folder.Rename(fresh, path)
}

func connect(ctx context.Context, path string) (*DB, error) {
	// Pragmas go in the address so that every connection of a pool gets them. Most queries cost less to run than to parse, hence the cache.
	const shared = "_busy_timeout=10000&_foreign_keys=on&_secure_delete=on&_stmt_cache_size=32"
	writer, err := sql.Open("sqlite3", address(path, shared+"&_journal_mode=WAL&_synchronous=FULL&_txlock=immediate"))
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	readers, err := sql.Open("sqlite3", address(path, shared+"&_query_only=on"))
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	readers.SetMaxOpenConns(4)
	readers.SetMaxIdleConns(4)
	db := &DB{Querier: readers, path: path, readers: readers, writer: writer}
	if err := db.migrate(ctx, migrations()); err != nil {
		return nil, errors.Join(db.Explain(err), db.Close())
	}
	return db, nil
}

func address(path, options string) string {
	slashed := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: slashed, RawQuery: options}).String()
}

// Close closes the database.
func (db *DB) Close() error {
	return errors.Join(db.readers.Close(), db.writer.Close())
}

// Write runs change in a transaction, which is on the disk when Write returns nil.
// It takes no context: a write that records what already happened must not be cancelled.
func (db *DB) Write(change func(tx *sql.Tx) error) error {
	tx, err := db.writer.Begin()
	if err != nil {
		return db.Explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // It only fails after a commit.
	if err := change(tx); err != nil {
		return db.Explain(err)
	}
	return db.Explain(tx.Commit())
}

// Exec is Write for one statement.
func (db *DB) Exec(query string, args ...any) error {
	return db.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

// Returning is Exec for a statement that returns one value. When it changes no row it gives sql.ErrNoRows.
func Returning[T any](db *DB, query string, args ...any) (value T, err error) {
	err = db.Write(func(tx *sql.Tx) error { return tx.QueryRow(query, args...).Scan(&value) })
	return value, err
}

// Check reads the whole database and reports damage.
func (db *DB) Check(ctx context.Context) error {
	if verdict, err := One[string](ctx, db, `PRAGMA integrity_check(1)`); err != nil || verdict == "ok" {
		return db.Explain(err)
	}
	return db.Explain(sqlite3.Error{Code: sqlite3.ErrCorrupt})
}

// Row is what a scan function reads.
type Row interface {
	Scan(into ...any) error
}

// One runs a query for a single value. Without a row it gives sql.ErrNoRows.
func One[T any](ctx context.Context, q Querier, query string, args ...any) (T, error) {
	return Column[T](q.QueryRowContext(ctx, query, args...))
}

// IfMissing gives instead for sql.ErrNoRows, and any other error as it is.
func IfMissing(err, instead error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return instead
	}
	return err
}

// All runs a query and scans every row. The result is never nil, so it is [] in JSON.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// Explain turns SQLite's errors into faults, and passes others through. Writes do so themselves; a front does it for reads.
func (db *DB) Explain(err error) error {
	if _, fromSQLite := errors.AsType[sqlite3.Error](err); !fromSQLite || fault.KindOf(err) != fault.Failed {
		return err
	}
	return db.failure(err)
}

func (db *DB) failure(err error) error {
	switch cause, _ := errors.AsType[sqlite3.Error](err); cause.Code {
	case sqlite3.ErrFull:
		return fault.New(fault.Storage, "The disk that holds %s is full.", db.path).Fix("Free some space, then continue.").Wrap(err)
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return fault.New(fault.Storage, "The database %s is damaged.", db.path).
			Fix("Restore it from a backup, or move it away to start with an empty one.").Wrap(err)
	}
	return fault.New(fault.Storage, "The database %s cannot be used: %v.", db.path, err).
		Fix("Check the folder's permissions and free space.").Wrap(err)
}
