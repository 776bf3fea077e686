// Package document reads PDF, Word, Excel and PowerPoint files and notebooks as text, a part at a time and under a cap on memory.
// Their text is outside text: the caller fences it.
package document

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
)

const (
	// MaxBytes is the largest file that is opened.
	MaxBytes = 512 << 20
	// HeadBytes is how much of a file Is needs.
	HeadBytes = 1024
	// maxTime bounds all the work on an open document.
	maxTime = 2 * time.Minute

	pdfMagic, zipMagic = "%PDF-", "PK\x03\x04"
	// oleMagic starts the Office files of before 2007, and those of today that have a password.
	oleMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

const (
	readable   = ".pdf .docx .docm .dotx .xlsx .xlsm .xltx .pptx .pptm .ppsx .potx"
	unreadable = ".doc .xls .xlsb .ppt .odt .ods .odp"
)

// errEnough ends a walk that has what it came for.
var errEnough = errors.New("enough")

// Options are what Open needs of its caller.
type Options struct {
	// Cache is a folder for the compiled PDF engine. That is machine code, so nothing untrusted may write there. "" keeps none.
	Cache string
	// Mask, if given, hides secrets before text is cut or escaped, after which they could not be found.
	Mask func(string) string
	// Hurry is for a caller who can ask for more: while the PDF engine is not compiled, the excerpt of a long PDF ends early.
	Hurry bool
}

// Line is one line of a document's text.
type Line struct {
	// Page counts from 1: a page, a slide, a sheet or a notebook's cell. A Word file is one page.
	Page int
	// Number rises within a page, from 0 for its title. In a sheet it is the row's number.
	Number int
	Text   string
	// Cells is set for a sheet's row. They are not masked.
	Cells []string
	// Scanned marks the line that stands for a page that is a picture.
	Scanned bool
	// trimmed lines are the middle of a long output.
	trimmed bool
}

// Document is an open file. It is for one goroutine.
type Document struct {
	// Unit is what a page is called here, or "" if there are none.
	Unit  string
	Pages int
	// Sheets names a workbook's.
	Sheets []string

	name   string
	ctx    context.Context
	cancel context.CancelFunc
	mask   func(string) string
	// A format sets these. picture and release may stay nil.
	page    func(number int, out *page) error
	picture func(number int) ([]byte, error)
	release func()
	// slow is true while a caller in a hurry would wait for each page.
	slow bool
}

// Is reports whether a file is for Open, given its first HeadBytes. Plain text under a document's name is not.
func Is(name string, head []byte) bool {
	if bytes.HasPrefix(head, []byte(pdfMagic)) || IsNotebook(name) {
		return true
	}
	return hasEnding(name, readable+" "+unreadable) && (bytes.IndexByte(head, 0) >= 0 || bytes.Contains(head, []byte(pdfMagic)))
}

// IsOffice reports whether name is one that only a Word, Excel or PowerPoint file has.
func IsOffice(name string) bool { return hasEnding(name, readable) && !hasEnding(name, ".pdf") }

// IsNotebook reports whether name is a Jupyter notebook's.
func IsNotebook(name string) bool { return hasEnding(name, ".ipynb") }

func hasEnding(name, endings string) bool {
	return slices.Contains(strings.Fields(endings), strings.ToLower(filepath.Ext(name)))
}

// Open tells the format by the content, and a notebook by its name. data is an *os.File or a *bytes.Reader, and is read until Close.
// Errors are faults that name the file.
func Open(ctx context.Context, name string, data io.ReaderAt, size int64, options Options) (*Document, error) {
	d := &Document{name: name, mask: options.Mask}
	if d.mask == nil {
		d.mask = func(text string) string { return text }
	}
	d.ctx, d.cancel = context.WithTimeout(ctx, maxTime)
	head := make([]byte, HeadBytes)
	n, err := data.ReadAt(head, 0)
	switch head = head[:n]; {
	case err != nil && !errors.Is(err, io.EOF):
	case size > MaxBytes:
		err = d.tooLarge("it is over %d MB", MaxBytes>>20)
	case IsNotebook(name):
		err = d.openNotebook(io.NewSectionReader(data, 0, size))
	case bytes.HasPrefix(head, []byte(zipMagic)):
		err = d.openOffice(data, size)
	case bytes.HasPrefix(head, []byte(oleMagic)) && hasEnding(name, readable):
		err = d.locked()
	case bytes.HasPrefix(head, []byte(oleMagic)):
		err = d.otherFormat()
	case bytes.Contains(head, []byte(pdfMagic)):
		err = d.openPDF(io.NewSectionReader(data, 0, size), pdfEngine, options)
	default:
		err = errors.New("it does not begin like a document")
	}
	if err = d.explain(err); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close frees the document's memory.
func (d *Document) Close() {
	if d.release != nil {
		d.release()
	}
	d.cancel()
}

// Lines gives each line from a page on, until each returns false. Only the pages that it reaches are read.
func (d *Document) Lines(from int, each func(Line) bool) error {
	for number := from; number <= d.Pages; number++ {
		out := &page{number: number, each: each, mask: d.mask}
		err := d.ctx.Err()
		if err == nil {
			err = d.page(number, out)
		}
		if out.err != nil {
			return nil
		} else if err != nil {
			return d.explain(err)
		}
	}
	return nil
}

// Picture gives a PDF's page, or the first picture that a notebook's cell put out, as a PNG or JPEG file.
func (d *Document) Picture(number int) ([]byte, error) {
	if d.picture == nil {
		return nil, fault.New(fault.Invalid, "%s cannot be shown as a picture: only a PDF's page or a notebook's output can.", d.name).Fix("Read its text, or save it as a PDF.")
	}
	if err := d.has(number); err != nil {
		return nil, err
	}
	data, err := d.picture(number)
	return data, d.explain(err)
}

func (d *Document) has(number int) error {
	switch {
	case number <= max(d.Pages, 1):
		return nil
	case d.Unit == "":
		return fault.New(fault.Invalid, "%s has no fixed pages.", d.name).Fix("Leave page out, and move on with offset.")
	}
	return fault.New(fault.Invalid, "%s has no %s %d.", d.name, d.Unit, number).Fix("Give a page from 1 to %d.", d.Pages)
}

func (d *Document) explain(err error) error {
	if _, said := errors.AsType[*fault.Error](err); said || err == nil {
		return err
	}
	switch {
	case errors.Is(d.ctx.Err(), context.DeadlineExceeded):
		return d.tooLarge("it takes too long")
	case d.ctx.Err() != nil:
		return d.ctx.Err()
	case errors.Is(err, errHeavy):
		return d.tooLarge("it would take too much memory")
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return fault.New(fault.Invalid, "%s is damaged: %.200s.", d.name, cause).Fix("Open it in its own program and save it again, or get another copy.").Wrap(err)
}

func (d *Document) tooLarge(why string, args ...any) error {
	return fault.New(fault.Invalid, "%s is too large to read: "+why+".", append([]any{d.name}, args...)...).Fix("Save the part that matters as a file of its own.")
}

func (d *Document) locked() error {
	return fault.New(fault.Invalid, "%s is locked with a password.", d.name).Fix("Open it in its own program, and save a copy that has none.")
}

func (d *Document) otherFormat() error {
	return fault.New(fault.Invalid, "%s is in a format that Sidepocket does not read.", d.name).Fix("Save it as .docx, .xlsx, .pptx or PDF.")
}
