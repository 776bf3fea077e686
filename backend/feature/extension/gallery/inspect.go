package gallery

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"sidepocket/backend/feature/extension/engine"
	"sidepocket/backend/feature/extension/usage"
)

// inspect judges an entry by its code, not by the version that it asks for. The files are read from a folder of their own, since none is installed yet.
func inspect(ctx context.Context, entry Entry, files contents) (report usage.Report, err error) {
	dir, err := os.MkdirTemp("", "sidepocket-review-")
	if err != nil {
		return report, err
	}
	defer os.RemoveAll(dir)
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return report, err
		}
	}
	report = engine.Inspect(ctx, filepath.Join(dir, entry.Name+".ts"))
	for field, kind := range map[string]string{"tools": usage.Tools, "sections": usage.Sections, "hooks": usage.Hooks, "routes": usage.Routes} {
		var names []string
		_ = json.Unmarshal(entry.declares[field], &names) // Most entries leave some out.
		report.Declare(kind, names...)
	}
	return report, nil
}
