package android

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Replace types text in place of the focused field's content, which has held characters at most.
// A text that cannot be typed leaves the field as it is.
func (p *Phone) Replace(ctx context.Context, held int, text string, submit, secret bool) error {
	if held > maxText {
		return fmt.Errorf("nothing was typed, because the field holds more than the %d characters that one call replaces", maxText)
	}
	return p.typeText(ctx, text, submit, secret, held)
}

// erase deletes on both sides of the cursor, since End reaches only the end of a line.
// Ctrl+A is no way: it is lost before Android 13 and in Flutter, and some Huawei phones type an "a".
func (p *Phone) erase(ctx context.Context, count int) error {
	if count == 0 {
		return nil
	}
	keys := slices.Concat([]string{"KEYCODE_MOVE_END"}, slices.Repeat([]string{"KEYCODE_FORWARD_DEL"}, count), slices.Repeat([]string{"KEYCODE_DEL"}, count))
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
