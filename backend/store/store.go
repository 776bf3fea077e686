// Package store is the SQLite connection, its transactions and its migrations. Each feature owns its own queries.
package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"

	"sidepocket/backend/fault"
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
	// SQLite would make the file readable by everyone. It gives its side files the same mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	// Pragmas go in the address so that every connection of a pool gets them.
	const shared = "_busy_timeout=10000&_foreign_keys=on&_secure_delete=fast"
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
		return nil, errors.Join(db.explain(err), db.Close())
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
		return db.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // It only fails after a commit.
	if err := change(tx); err != nil {
		return db.explain(err)
	}
	return db.explain(tx.Commit())
}

// Exec is Write for one statement.
func (db *DB) Exec(query string, args ...any) error {
	return db.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

// Check reads the whole database and reports damage.
func (db *DB) Check(ctx context.Context) error {
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return db.explain(err)
	}
	return db.explain(sqlite3.Error{Code: sqlite3.ErrCorrupt})
}

// Row is what a scan function reads.
type Row interface {
	Scan(into ...any) error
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

// explain turns SQLite's errors into faults and passes others through.
func (db *DB) explain(err error) error {
	failure, ok := errors.AsType[sqlite3.Error](err)
	if !ok {
		return err
	}
	switch failure.Code {
	case sqlite3.ErrFull:
		return fault.New(fault.Storage, "The disk that holds %s is full.", db.path).Fix("Free some space, then continue.").Wrap(err)
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return fault.New(fault.Storage, "The database %s is damaged.", db.path).
			Fix("Restore it from a backup, or move it away to start with an empty one.").Wrap(err)
	}
	return fault.New(fault.Storage, "The database %s cannot be written: %v.", db.path, failure).
		Fix("Check the folder's permissions and free space.").Wrap(err)
}
