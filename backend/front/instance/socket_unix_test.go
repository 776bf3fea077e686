//go:build unix

package instance

import (
	"os"
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
)

func TestOnlyTheUserMayConnect(t *testing.T) {
	dir := t.TempDir()
	own(t, dir)
	testkit.Equal(t, testkit.Must(os.Stat(filepath.Join(dir, addressName)))(t).Mode().Perm(), 0o600)
}
