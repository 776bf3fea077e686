package review

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/media"
)

const pictureEndings = ".png .jpg .jpeg .gif .webp .bmp .ico .svg"

// describe fills in the patch, its counts and the pictures.
func (c *change) describe() {
	if slices.Contains(strings.Fields(pictureEndings), strings.ToLower(path.Ext(c.Path))) {
		c.Before, c.After = c.first().picture(), c.last().picture()
		c.Stamp = fmt.Sprint(c.last().size, "-", crc32.ChecksumIEEE(c.last().data))
	}
	if c.Held != "" {
		return
	}
	if c.conflicted {
		c.Patch = note("A merge had a conflict here")
	}
	for i, pair := range c.pairs {
		if i > 0 {
			c.Patch += note("Then, after a change by someone else")
		}
		c.Patch += c.patch(pair[0], pair[1])
	}
	c.Added, c.Removed = strings.Count(c.Patch, "\n+"), strings.Count(c.Patch, "\n-")
}

func (v *version) picture() string {
	if !v.readable(media.MaxBytes) || !v.mode.IsRegular() {
		return ""
	}
	return v.source
}

func note(format string, args ...any) string {
	return "\\ " + strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ") + "\n"
}

func (c *change) patch(before, after *version) (patch string) {
	both := before.exists && after.exists
	if both && before.mode != after.mode {
		patch = note("The mode changed from %v to %v", before.mode, after.mode)
	}
	old, oldIsText := before.text()
	text, isText := after.text()
	switch missing := cmp.Or(after.missing, before.missing); {
	case missing != "":
		return patch + note("This %s", missing)
	case before.same(after) && c.From != "":
		return note("Only its name or place changed")
	case before.same(after):
		return note("It is as it was before")
	case before.source == "" && after.source == "":
		return patch + note("This is a folder")
	case c.Before+c.After != "" && (!oldIsText || !isText):
		return patch
	case max(before.size, after.size) > largestCompared:
		return patch + note("The file is too large to compare: %s", sizes(before, after))
	case both && slices.Equal(before.data, after.data):
		return patch
	case !oldIsText || !isText:
		return patch + note("This is not a text file: %s", sizes(before, after))
	}
	if from, to := encodingOf(before.data), encodingOf(after.data); both && from != to && !c.reencoded {
		patch += note("The encoding changed from %s to %s", from, to)
	}
	if (old.BadLine > 0 && old.IsUTF8()) || (text.BadLine > 0 && text.IsUTF8()) {
		patch += note("Bytes that are not UTF-8 show by their numbers")
	}
	from, to := lineEnds(old), lineEnds(text)
	switch {
	case from == "" || to == "" || (c.converted && from == "LF"):
	case from == mixed || to == mixed:
		patch += note(`The line ends are mixed, and \r marks CRLF`)
		old.Text, text.Text = withCR(old), withCR(text)
	case from != to:
		patch += note("The line ends changed from %s to %s", from, to)
	}
	if _, hunks, differ := strings.Cut(string(diff.Diff("", []byte(old.Text), "", []byte(text.Text))), "\n@@"); differ {
		return patch + "@@" + hunks
	}
	if !both {
		return note("The file is empty")
	}
	return cmp.Or(patch, note("Only line ends changed"))
}

// text is false for what has no lines.
func (v *version) text() (textfile.File, bool) {
	data := v.data
	if bytes.HasPrefix(data, []byte("%PDF-")) { // Many hold no NUL.
		return textfile.File{}, false
	}
	if v.mode&fs.ModeSymlink != 0 {
		data = fmt.Appendf(nil, "link to %s\n", data)
	}
	file, err := textfile.Decode(data, "")
	if bad := file.BadLine; bad > 0 && file.IsUTF8() { // As U+FFFD, any two such bytes would be alike.
		file, err = textfile.Decode(numbered(data), "")
		file.BadLine = bad
	}
	return file, err == nil && (v.read || v.source == "")
}

// numbered writes each byte that is not UTF-8 as its number.
func numbered(data []byte) (text []byte) {
	for len(data) > 0 {
		char, size := utf8.DecodeRune(data)
		if char == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%X`, data[0])
		} else {
			text = append(text, data[:size]...)
		}
		data = data[size:]
	}
	return text
}

func encodingOf(data []byte) string {
	for mark, name := range map[string]string{"\xef\xbb\xbf": "UTF-8 with a byte order mark", "\xff\xfe": "UTF-16LE", "\xfe\xff": "UTF-16BE"} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return name
		}
	}
	if !utf8.Valid(data) {
		return "an unknown one"
	}
	return "UTF-8"
}

func withCR(file textfile.File) string {
	return strings.ReplaceAll(string(file.UTF8()), "\r\n", "\\r\n")
}

const mixed = "mixed"

func lineEnds(file textfile.File) string {
	switch crlf, all := strings.Count(string(file.UTF8()), "\r\n"), strings.Count(file.Text, "\n"); {
	case all == 0:
		return ""
	case !bytes.Contains(file.UTF8(), []byte("\n")):
		return "CR"
	case crlf == 0:
		return "LF"
	case crlf == all:
		return "CRLF"
	}
	return mixed
}

func sizes(versions ...*version) string {
	var each []string
	for _, v := range versions {
		switch {
		case v.size >= 1e6:
			each = append(each, fmt.Sprintf("%.1f MB", float64(v.size)/1e6))
		case v.exists:
			each = append(each, fmt.Sprintf("%d bytes", v.size))
		}
	}
	return strings.Join(each, ", then ")
}
