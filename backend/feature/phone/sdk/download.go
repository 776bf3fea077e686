package sdk

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
)

const (
	// Licence is the terms under which Google offers platform-tools.
	Licence = "https://developer.android.com/studio/terms"
	// MirrorVariable names a folder on the web to use in place of Google's.
	MirrorVariable = "SIDEPOCKET_PLATFORM_TOOLS_URL"
	repository     = "https://dl.google.com/android/repository"

	// The limits are several times the real sizes.
	maxArchive  = 64 << 20
	maxUnpacked = 256 << 20
	maxFiles    = 5000

	stallLimit   = time.Minute
	progressStep = 128 << 10
)

// ToolsAddress is where platform-tools for this computer are, or "" when Google builds none for it.
func ToolsAddress(getenv func(string) string) string {
	mirror := getenv(MirrorVariable)
	built := runtime.GOOS == "darwin" || runtime.GOOS == "windows" || (runtime.GOOS == "linux" && runtime.GOARCH == "amd64")
	if mirror == "" && !built {
		return ""
	}
	return strings.TrimRight(cmp.Or(mirror, repository), "/") + "/platform-tools-latest-" + runtime.GOOS + ".zip"
}

// DownloadTools puts ToolsFolder into dir, whole or not at all. progress is told the bytes so far; total is 0 when unknown.
func DownloadTools(ctx context.Context, address, dir string, progress func(completed, total int64)) error {
	cannotSave := func(err error) error {
		return fault.New(fault.Storage, "The tools cannot be saved in %s: %v.", dir, err).Fix("Check that the folder is yours and the disk has room.")
	}
	scratch, err := os.MkdirTemp(dir, "."+ToolsFolder+"-")
	if err != nil {
		return cannotSave(err)
	}
	defer os.RemoveAll(scratch)
	archive, unpacked := filepath.Join(scratch, "tools.zip"), filepath.Join(scratch, "new")
	if err = fetch(ctx, address, archive, progress); err == nil {
		err = unpack(archive, unpacked)
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return cannotSave(err)
	}
	if err != nil {
		return fault.New(fault.Device, "Downloading %s failed: %v.", address, err).
			Fix("Check your connection and try again, or install adb with your package manager.")
	}
	target := filepath.Join(dir, ToolsFolder)
	_ = os.Rename(target, filepath.Join(scratch, "old")) // Usually there is none; one that stays fails the next line.
	if err := folder.Rename(filepath.Join(unpacked, ToolsFolder), target); err != nil {
		return cannotSave(err)
	}
	return nil
}

func fetch(ctx context.Context, address, path string, progress func(completed, total int64)) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallLimit, func() { cancel(errors.New("nothing arrived for a minute")) })
	defer stalled.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // The wrapper only repeats the address.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	total := max(response.ContentLength, 0)
	for completed := int64(0); max(completed, total) <= maxArchive; stalled.Reset(stallLimit) {
		count, err := io.CopyN(file, response.Body, progressStep)
		completed += count
		progress(completed, total)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("it is larger than %d MB", maxArchive>>20)
}

// unpack writes only plain files, so no link can lead a later one out of dir.
func unpack(archive, dir string) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return errors.New("it is not a zip file, as happens on a network that wants you to sign in first")
	}
	defer reader.Close()
	if len(reader.File) > maxFiles {
		return fmt.Errorf("it holds more than %d files", maxFiles)
	}
	room := uint64(maxUnpacked)
	for _, file := range reader.File {
		switch {
		case !filepath.IsLocal(file.Name):
			return fmt.Errorf("it holds %.80q, which lies outside its folder", file.Name)
		case file.UncompressedSize64 > room: // The zip package fails a file that is longer than it claims.
			return fmt.Errorf("it unpacks to more than %d MB", maxUnpacked>>20)
		case file.Mode().IsRegular():
			room -= file.UncompressedSize64
			if err := extract(file, filepath.Join(dir, file.Name)); err != nil {
				return err
			}
		}
	}
	if Find("adb", []string{filepath.Join(dir, ToolsFolder)}) == "" {
		return errors.New("it holds no adb")
	}
	return nil
}

func extract(file *zip.File, path string) error {
	source, err := file.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.Mode().Perm()&0o755|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Sync(), target.Close())
}
