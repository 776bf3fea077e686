package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/pressly/goose/v3"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
)

// keptBackups is more than two, since an upgrade that fails halfway makes another at the next start.
const keptBackups = 3

//go:embed migrations/*.sql
var embedded embed.FS

func migrations() fs.FS {
	files, _ := fs.Sub(embedded, "migrations") // The name is a valid constant.
	return files
}

// migrate applies the missing migrations, each in a transaction, after a backup.
func (db *DB) migrate(ctx context.Context, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.writer, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current == latest:
		return nil
	case current > latest:
		return fault.New(fault.Storage, "The database %s was written by a newer Sidepocket.", db.path).
			Fix("Update Sidepocket, or choose another data folder with --data.")
	case current > 0:
		if err := db.backUp(ctx, fmt.Sprintf("%s.v%d.backup", db.path, current)); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	return err
}

// backUp writes a whole copy under its final name, or nothing.
func (db *DB) backUp(ctx context.Context, path string) error {
	partial := path + ".partial"
	if err := os.Remove(partial); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder.MakeRoom(filepath.Dir(path), ".", regexp.MustCompile(`^`+regexp.QuoteMeta(filepath.Base(db.path))+`\.v\d+\.backup$`), keptBackups)
	if _, err := db.writer.ExecContext(ctx, `VACUUM INTO ?`, partial); err != nil {
		return err
	}
	return folder.Rename(partial, path)
}
