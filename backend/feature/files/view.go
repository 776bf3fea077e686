package files

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"sidepocket/backend/base/document"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/media"
)

// These bound what is shown of one file.
const mostText, mostRows, mostColumns, mostCells = 2 << 20, 20_000, 200, 200_000

// View is a file as it is shown.
type View struct {
	// Kind is "text", "markdown", "table", "picture", "pdf", "document" or "binary". The first four have Text where the file is text.
	Kind  string `json:"kind"`
	Stamp string `json:"stamp"`
	Size  int64  `json:"size"`
	Text  string `json:"text"`
	// Rows each begin with their number.
	Rows   [][]string `json:"rows"`
	Sheets []string   `json:"sheets"`
	Pages  int        `json:"pages"`
	// Note says what is left out, or is not as it should be.
	Note string `json:"note"`
	// Key marks a file that may hold keys or passwords.
	Key bool `json:"key"`
	// Opens and Edits say whether the default app, and the editor, may have it.
	Opens bool `json:"opens"`
	Edits bool `json:"edits"`
}

// View reads a file, or one sheet of a workbook, counted from 1. A damaged one is "binary", with a note, and may still open elsewhere.
func (s *Service) View(ctx context.Context, person string, id int64, name string, sheet int) (View, error) {
	at, file, err := s.openFile(ctx, person, id, name)
	if err != nil {
		return View{}, err
	}
	defer file.Close()
	head := headOf(file)
	view := View{Kind: "binary", Size: at.info.Size(), Stamp: stampOf(at.info), Rows: [][]string{}, Sheets: []string{},
		Key: s.IsKey(at.absolute()), Opens: mayOpen(at, head) == nil, Edits: mayEdit(at, head) == nil}
	switch {
	case document.Is(at.name, head):
		if err := s.readDocument(ctx, at, file, sheet, &view); err != nil {
			view.Note = err.Error()
		}
		return view, context.Cause(ctx)
	case hasEnding(at.name, ".png .jpg .jpeg .gif .webp .bmp .ico"):
		view.Kind = "picture"
		return view, nil
	}
	data, err := io.ReadAll(io.LimitReader(file, mostText))
	if err != nil {
		return view, unreadable(name, err)
	}
	if decoded, binary := textfile.Decode(data, ""); binary == nil {
		view.showText(at.name, decoded)
	}
	return view, nil
}

func (v *View) showText(name string, file textfile.File) {
	v.Kind, v.Text = "text", file.Text
	if v.Size > mostText {
		if end := strings.LastIndexByte(v.Text, '\n'); end > 0 {
			v.Text = v.Text[:end+1]
		}
		v.Note = fmt.Sprintf("This is the first %d MB of the file.", mostText>>20)
	} else if file.BadLine > 0 {
		v.Note = fmt.Sprintf("The file is not UTF-8, so some characters show as �, from line %d on.", file.BadLine)
	}
	switch {
	case hasEnding(name, ".md .markdown .mdx"):
		v.Kind = "markdown"
	case hasEnding(name, ".svg"):
		v.Kind = "picture"
	case hasEnding(name, ".csv .tsv"):
		reader := csv.NewReader(strings.NewReader(v.Text))
		reader.Comma, reader.FieldsPerRecord = rune(document.Separator(v.Text)), -1
		if hasEnding(name, ".tsv") {
			reader.Comma = '\t'
		}
		// A quote that is never closed would swallow the rows after it, so such a file is shown as text.
		rows, err := reader.ReadAll()
		if errors.Is(err, csv.ErrBareQuote) || (err != nil && v.Size > mostText) {
			lazy := csv.NewReader(strings.NewReader(v.Text))
			lazy.Comma, lazy.FieldsPerRecord, lazy.LazyQuotes = reader.Comma, -1, true
			rows, err = lazy.ReadAll()
		}
		if err != nil {
			v.Note = fmt.Sprintf("This cannot be shown as a table: %v.", err)
			return
		}
		v.Kind = "table"
		add := v.rowAdder()
		for i := 0; i < len(rows) && add(i+1, rows[i]); {
			i++
		}
	}
}

// rowAdder gives a function that is false once there is no more room.
func (v *View) rowAdder() func(number int, cells []string) bool {
	count, size := 0, 0
	return func(number int, cells []string) bool {
		if len(v.Rows) == mostRows || count > mostCells || size > mostText {
			v.Note = fmt.Sprintf("These are the first %d rows.", len(v.Rows))
			return false
		}
		if len(cells) > mostColumns {
			cells, v.Note = cells[:mostColumns], fmt.Sprintf("These are the first %d columns.", mostColumns)
		}
		for _, cell := range cells {
			count, size = count+1, size+len(cell)
		}
		v.Rows = append(v.Rows, append([]string{fmt.Sprint(number)}, cells...))
		return true
	}
}

func (s *Service) readDocument(ctx context.Context, at place, file *os.File, sheet int, view *View) error {
	doc, err := document.Open(ctx, at.name, file, at.info.Size(), document.Options{Cache: s.Cache, Hurry: true})
	if err != nil {
		return err
	}
	defer doc.Close()
	switch doc.Unit {
	case "page":
		view.Kind, view.Pages = "pdf", doc.Pages
		return nil
	case "sheet":
		view.Kind, view.Sheets, sheet = "table", append(view.Sheets, doc.Sheets...), max(min(sheet, doc.Pages), 1)
		add := view.rowAdder()
		return doc.Lines(sheet, func(line document.Line) bool {
			return line.Page == sheet && (line.Cells == nil || add(line.Number, line.Cells))
		})
	}
	var text strings.Builder
	err = doc.Lines(1, func(line document.Line) bool {
		if text.WriteString(line.Text + "\n"); text.Len() > mostText {
			view.Note = fmt.Sprintf("This is the first %d MB of its text.", mostText>>20)
		}
		return view.Note == ""
	})
	view.Kind, view.Text = "document", text.String()
	return err
}

// Picture gives a file's bytes, or a picture of a PDF's page if that is not 0.
func (s *Service) Picture(ctx context.Context, person string, id int64, name string, page int) ([]byte, error) {
	at, file, err := s.openFile(ctx, person, id, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if page > 0 {
		doc, err := document.Open(ctx, at.name, file, at.info.Size(), document.Options{Cache: s.Cache, Hurry: true})
		if err != nil {
			return nil, err
		}
		defer doc.Close()
		return doc.Picture(page)
	}
	if at.info.Size() > media.MaxBytes {
		return nil, fault.New(fault.Invalid, "%s is larger than %d MB.", name, media.MaxBytes>>20).Fix("Open it in its own program.")
	}
	return io.ReadAll(io.LimitReader(file, media.MaxBytes))
}

func (s *Service) openFile(ctx context.Context, person string, id int64, name string) (place, *os.File, error) {
	at, err := s.find(ctx, person, id, name)
	if err != nil {
		return at, nil, err
	}
	if at.info.IsDir() {
		return at, nil, fault.New(fault.Invalid, "%s is a folder.", name).Fix("Choose a file in it.")
	}
	file, err := at.open()
	if err != nil {
		return at, nil, unreadable(name, err)
	}
	return at, file, nil
}

func headOf(file io.ReaderAt) []byte {
	head := make([]byte, document.HeadBytes)
	n, _ := file.ReadAt(head, 0) // It may be shorter.
	return head[:n]
}
