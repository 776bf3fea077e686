package sdk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
)

const (
	// ScrcpyMirrorVariable names a folder on the web to use in place of scrcpy's release.
	ScrcpyMirrorVariable = "SIDEPOCKET_SCRCPY_URL"
	// ScrcpyFile is the downloaded server's name in the data folder.
	ScrcpyFile = "scrcpy-server"

	// The sum is the one that scrcpy publishes for this version, in install_release.sh and doc/build.md.
	scrcpyVersion = "v4.1"
	scrcpySum     = "deacb991ed2509715160ffdc7907e47b4160eb30d1566217e9047fd5b8850cae"
)

// Release is a file on the web whose content is known.
type Release struct {
	Address, SHA256 string
}

// Scrcpy is the release of scrcpy's server that is offered.
func Scrcpy(getenv func(string) string) Release {
	folder := cmp.Or(getenv(ScrcpyMirrorVariable), "https://github.com/Genymobile/scrcpy/releases/download/"+scrcpyVersion)
	return Release{Address: strings.TrimRight(folder, "/") + "/scrcpy-server-" + scrcpyVersion, SHA256: scrcpySum}
}

// Download puts the release at path, and only if it has its sum.
func (r Release) Download(ctx context.Context, path string) error {
	err := r.download(ctx, path)
	_, onDisk := errors.AsType[*fs.PathError](err)
	if _, notMoved := errors.AsType[*os.LinkError](err); onDisk || notMoved {
		return fault.New(fault.Storage, "%s cannot be saved: %v.", path, err).Fix("Check that the folder is yours and the disk has room.")
	}
	if err != nil {
		return fault.New(fault.Device, "Downloading %s failed: %v.", r.Address, err).
			Fix("Check your connection and try again, or install scrcpy 2.4 or later with your package manager.")
	}
	return nil
}

func (r Release) download(ctx context.Context, path string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fetched := filepath.Join(scratch, "file")
	if err := fetch(ctx, r.Address, fetched, func(int64, int64) {}); err != nil {
		return err
	}
	content, err := os.ReadFile(fetched)
	if err != nil {
		return err
	}
	if fmt.Sprintf("%x", sha256.Sum256(content)) != r.SHA256 {
		return errors.New("its SHA-256 is not the one that its makers published, so it was thrown away")
	}
	return folder.Rename(fetched, path)
}
