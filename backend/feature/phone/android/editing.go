package android

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// shortLine is how many characters are taken to fit a field without wrapping.
const shortLine = 40

// Replace types text in place of what the focused field shows. A text that cannot be typed leaves the field as it is.
func (p *Phone) Replace(ctx context.Context, shown, text string, submit, secret bool) error {
	if utf8.RuneCountInString(shown) > maxText {
		return fmt.Errorf("nothing was typed, because the field holds more than the %d characters that one call replaces", maxText)
	}
	return p.typeText(ctx, text, submit, secret, shown)
}

// erase deletes on both sides of the cursor, since End reaches only the end of a line.
// Ctrl+A is no way: it is lost before Android 13 and in Flutter, and some Huawei phones type an "a".
func (p *Phone) erase(ctx context.Context, shown string) error {
	count := utf8.RuneCountInString(shown)
	if count == 0 {
		return nil
	}
	forward := slices.Repeat([]string{"KEYCODE_FORWARD_DEL"}, count)
	keys := slices.Concat([]string{"KEYCODE_MOVE_END"}, forward, slices.Repeat([]string{"KEYCODE_DEL"}, count))
	if count <= shortLine && !strings.Contains(shown, "\n") {
		// It may be a hint, and Backspace in an empty field removes the recipient before it. Right-to-left text starts at End.
		keys = slices.Concat([]string{"KEYCODE_MOVE_HOME"}, forward, []string{"KEYCODE_MOVE_END"}, forward)
	}
	for some := range slices.Chunk(keys, maxPiece/2) {
		if err := p.input(ctx, "keyevent "+strings.Join(some, " ")); err != nil {
			return err
		}
	}
	return nil
}

// MoveToEnd puts the cursor after the focused field's text. Before Android 13 it reaches only the end of the line.
func (p *Phone) MoveToEnd(ctx context.Context) error {
	if _, err := p.run(ctx, "input keycombination KEYCODE_CTRL_LEFT KEYCODE_MOVE_END"); err != nil {
		return err
	}
	return p.Press(ctx, "MOVE_END")
}
