package android

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/adb"
)

const (
	// MaxPush is the size of the largest file that Push takes.
	MaxPush   = 200 << 20
	pushLimit = 10 * time.Minute
	downloads = "/sdcard/Download/"
	// maxNamesakes is how many files of one name Download may hold.
	maxNamesakes = 100
)

// Push copies a file into Download under a name that is free, and has it show in galleries and pickers.
func (p *Phone) Push(ctx context.Context, localPath string) (phonePath string, err error) {
	info, err := os.Stat(localPath)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return "", fault.New(fault.Invalid, "%s is not a file.", localPath).Fix("Choose a file on this computer.")
	case info.Size() > MaxPush:
		return "", fault.New(fault.Invalid, "%s is larger than %d MB.", localPath, MaxPush>>20).Fix("Choose a smaller file, or copy it to the phone yourself.")
	}
	file, err := os.Open(localPath)
	if err != nil {
		return "", fault.New(fault.Invalid, "The file cannot be read: %v.", err).Fix("Choose another, or check its permissions.")
	}
	defer file.Close()
	ctx, cancel := within(ctx, pushLimit)
	defer cancel()
	if phonePath, err = p.freePath(ctx, filepath.Base(localPath)); err != nil {
		return "", err
	}
	if err := p.adb.Push(ctx, p.serial, phonePath, io.LimitReader(file, MaxPush), p.clock.Now()); err != nil {
		return "", err
	}
	address := url.URL{Scheme: "file", Path: phonePath}
	_, err = p.run(ctx, "am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d "+adb.Quote(address.String()))
	return phonePath, err
}

// put writes a small file of our own.
func (p *Phone) put(ctx context.Context, path string, content io.Reader) error {
	ctx, cancel := within(ctx, commandLimit)
	defer cancel()
	return p.adb.Push(ctx, p.serial, path, content, p.clock.Now())
}

func (p *Phone) freePath(ctx context.Context, name string) (string, error) {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`"*:<>?\|`, r) { // Shared storage refuses these.
			return '_'
		}
		return r
	}, name)
	extension := filepath.Ext(name)
	path := downloads + name
	for number := 2; number <= maxNamesakes+1; number++ {
		if taken, err := p.adb.Exists(ctx, p.serial, path); err != nil || !taken {
			return path, err
		}
		path = fmt.Sprintf("%s%s (%d)%s", downloads, strings.TrimSuffix(name, extension), number, extension)
	}
	return "", fault.New(fault.Device, "The phone's Download folder has %d files named like %s.", maxNamesakes, name).Fix("Rename the file.")
}

// SetLocation moves an emulator.
func (p *Phone) SetLocation(ctx context.Context, latitude, longitude float64) error {
	if onEarth := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; !onEarth {
		return fault.New(fault.Invalid, "That is not a place on Earth.").Fix("Give a latitude from -90 to 90 and a longitude from -180 to 180.")
	}
	identity, err := p.Identify(ctx)
	if err != nil {
		return err
	}
	if !identity.Emulator {
		return fault.New(fault.Invalid, "Only an emulator's location can be set.").Fix("Take over the screen and choose the place in the app.")
	}
	return p.adb.Console(ctx, p.serial, fmt.Sprintf("geo fix %.7f %.7f", longitude, latitude))
}

// Pull reads a file of the phone that holds at most limit bytes.
func (p *Phone) Pull(ctx context.Context, path string, limit int) ([]byte, error) {
	ctx, cancel := within(ctx, pushLimit)
	defer cancel()
	return p.adb.Pull(ctx, p.serial, path, limit)
}
