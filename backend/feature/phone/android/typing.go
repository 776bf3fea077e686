package android

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"sidepocket/backend/feature/phone/adb"
)

const (
	// maxText is the most characters that one call types.
	maxText = 4000
	// maxPiece keeps each command well inside its time limit on a slow phone.
	maxPiece = 200

	asciiOnly = "the phone's own input command types only ASCII"
)

// ErrASCIIOnly is inside the error for a text that nothing here can type.
var ErrASCIIOnly = errors.New(asciiOnly + ". For other characters, the person can get scrcpy's server in Menu → Devices, or install ADBKeyboard on the phone")

// TypesAnything reports whether there is a way to type text outside ASCII.
func (p *Phone) TypesAnything(ctx context.Context) bool {
	if HasScrcpy(p.adb.Getenv) {
		return true
	}
	installed, _ := p.hasADBKeyboard(ctx) // A phone that does not answer types nothing.
	return installed
}

// route is a way to get text into the focused field.
type route struct {
	// send types a piece that has no line break.
	send func(ctx context.Context, piece string) error
	// restore, if not nil, gives back what the route borrowed.
	restore func(ctx context.Context) error
}

// Type types text into the focused field, or refuses it whole. A line break is the Enter key, and submit adds one.
func (p *Phone) Type(ctx context.Context, text string, submit bool) error {
	return p.typeText(ctx, text, submit, false, "")
}

// TypeSecret is Type for text that must stay off the clipboard, and out of every error.
func (p *Phone) TypeSecret(ctx context.Context, text string, submit bool) error {
	return p.typeText(ctx, text, submit, true, "")
}

func (p *Phone) typeText(ctx context.Context, text string, submit, secret bool, erase string) (err error) {
	route, err := p.chooseRoute(ctx, text, secret)
	if err != nil {
		return fmt.Errorf("nothing was typed, because %w", err)
	}
	if route.restore != nil {
		defer func() {
			if failed := route.restore(context.WithoutCancel(ctx)); err == nil && adb.Lost(failed) {
				err = adb.ErrDropped // Not ErrAbsent, which would say that nothing was typed.
			} else if err == nil && failed != nil {
				err = fmt.Errorf("the text was typed, but %w", failed)
			}
		}()
	}
	if err := p.erase(ctx, erase); err != nil {
		return err
	}
	if submit {
		text += "\n"
	}
	for i, piece := range pieces(text) {
		if piece == "\n" {
			err = p.Press(ctx, enter)
		} else {
			err = route.send(ctx, piece)
		}
		if (i > 0 || erase != "") && errors.Is(err, adb.ErrAbsent) {
			return adb.ErrDropped // The earlier pieces did arrive.
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// chooseRoute finds a way for the whole text and makes it ready, without typing anything.
func (p *Phone) chooseRoute(ctx context.Context, text string, secret bool) (route, error) {
	switch {
	case utf8.RuneCountInString(text) > maxText:
		return route{}, fmt.Errorf("one call types at most %d characters. Type the text in parts", maxText)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }):
		return route{}, errors.New("the text holds a control character, such as a tab. Only printable characters and line breaks can be typed")
	case !strings.ContainsFunc(text, func(r rune) bool { return !plain(r) && r != '\n' }):
		return route{send: func(ctx context.Context, piece string) error {
			return p.inject(ctx, "input text "+adb.Quote(piece), secret)
		}}, nil
	}
	if installed, err := p.hasADBKeyboard(ctx); err != nil {
		return route{}, err
	} else if installed {
		return p.borrowKeyboard(ctx)
	}
	if secret {
		return route{}, errors.New(asciiOnly + ", and a secret never goes through the clipboard. Install ADBKeyboard on the phone, or type it there yourself")
	}
	if jar := findScrcpy(p.adb.Getenv); jar != "" {
		return p.borrowClipboard(ctx, jar, text)
	}
	if p.WithoutScrcpy != nil {
		return route{}, p.WithoutScrcpy(ctx)
	}
	return route{}, ErrASCIIOnly
}

// plain reports whether `input text` can type a character.
func plain(r rune) bool { return r >= ' ' && r <= '~' }

// pieces cuts text around line breaks, and inside every "%s", which `input text` would turn into a space.
func pieces(text string) []string {
	var all []string
	start := 0
	for i := 1; i <= len(text); i++ {
		if i == len(text) || (i-start >= maxPiece && utf8.RuneStart(text[i])) || text[i] == '\n' || text[i-1] == '\n' || text[i-1:i+1] == "%s" {
			all = append(all, text[start:i])
			start = i
		}
	}
	return all
}
