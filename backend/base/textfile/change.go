package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/transform"
)

// Rewrite gives the file's bytes with text for its content. What text has in common with Text keeps its bytes.
func (f File) Rewrite(text string) ([]byte, error) { return f.apply(f.differences(f.Text, text)) }

// Replace gives the file's bytes with text in the place of each old in Text.
func (f File) Replace(old, text string) ([]byte, error) {
	var edits []udiff.Edit
	differences, at := f.differences(old, text), 0
	for _, before := range strings.Split(f.Text, old)[:strings.Count(f.Text, old)] {
		at += len(before)
		for _, edit := range differences {
			edits = append(edits, udiff.Edit{Start: at + edit.Start, End: at + edit.End, New: edit.New})
		}
		at += len(old)
	}
	return f.apply(edits)
}

func (f File) differences(old, text string) []udiff.Edit {
	// Text holds a CRLF only where the file has CR CR LF, and then text is meant as it is.
	if strings.Contains(f.decoded, "\r") && !strings.Contains(old, "\r\n") {
		text = f.withLF(text)
	}
	return udiff.Strings(old, text)
}

// apply makes edits of Text, which are in order, in the file's bytes.
func (f File) apply(edits []udiff.Edit) ([]byte, error) {
	f.locate(edits)
	want, err := udiff.Apply(f.decoded, edits)
	if err != nil {
		return nil, err
	}
	data := make([]byte, 0, len(f.data))
	decoder, rest, at := f.decoder(), f.data, 0
	// A decoder that has room for just so much text says how many bytes that text took.
	takeUpTo := func(end int) (taken []byte) {
		_, size, _ := decoder.Transform(make([]byte, end-at), rest, true)
		taken, rest, at = rest[:size], rest[size:], end
		return taken
	}
	for _, edit := range edits {
		if f.BadLine > 0 && strings.ContainsFunc(edit.New, func(char rune) bool { return char >= utf8.RuneSelf }) {
			return nil, fmt.Errorf("line %d is not in that encoding, so new text other than ASCII could mix two encodings", f.BadLine)
		}
		encoded, err := f.encoding.NewEncoder().Bytes([]byte(edit.New))
		if err != nil {
			return nil, errors.New("its encoding lacks some of the new characters")
		}
		data = append(append(data, takeUpTo(edit.Start)...), encoded...)
		takeUpTo(edit.End)
	}
	data = append(data, rest...)
	isWanted := func(data []byte) bool {
		got, _, _ := transform.Bytes(f.decoder(), data)
		return string(got) == want
	}
	if isWanted(data) {
		return data, nil
	}
	// An encoding with shifts, such as ISO-2022-JP, can only be written whole.
	if same, _ := f.encoding.NewEncoder().Bytes([]byte(f.decoded)); bytes.Equal(same, f.data) {
		if whole, err := f.encoding.NewEncoder().Bytes([]byte(want)); err == nil && isWanted(whole) {
			return whole, nil
		}
	}
	return nil, errors.New("in its encoding the change would alter the text around it")
}

// locate turns edits of Text into edits of decoded. A new line ends as the line does in which it is put.
func (f File) locate(edits []udiff.Edit) {
	shown, at := 0, 0
	advance := func(to int) int {
		for shown < to {
			if strings.HasPrefix(f.decoded[at:], "\r\n") {
				at++
			}
			char, size := utf8.DecodeRuneInString(f.decoded[at:])
			shown, at = shown+utf8.RuneLen(char), at+size
		}
		return at
	}
	for i, edit := range edits {
		start := advance(edit.Start)
		edits[i].Start, edits[i].End = start, advance(edit.End)
		if strings.Contains(edit.New, "\n") {
			edits[i].New = strings.ReplaceAll(edit.New, "\n", f.lineEndNear(start))
		}
	}
}

func (f File) lineEndNear(at int) string {
	end := at + strings.IndexByte(f.decoded[at:], '\n')
	if end < at {
		end = strings.LastIndexByte(f.decoded, '\n')
	}
	switch {
	case end > 0 && f.decoded[end-1] == '\r':
		return "\r\n"
	case end < 0 && strings.Contains(f.decoded, "\r"):
		return "\r"
	}
	return "\n"
}
