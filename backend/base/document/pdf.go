package document

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// maxPDFMemory is for each of at most maxPDFs that are open at once.
	maxPDFMemory, maxPDFs = 192 << 20, 2
	// longSide is the most pixels that providers take.
	longSide = 1568
	// A page with a picture and fewer letters than scanLetters is a scan, perhaps with the scanner's stamp.
	scanLetters = 100
)

// outOfMemory knows PDFium's way of ending when it gets no more memory.
func outOfMemory(err error) error {
	if err != nil && (strings.Contains(err.Error(), "unreachable") || strings.Contains(err.Error(), "abort")) {
		return errHeavy
	}
	return err
}

func (p *pdf) at(number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: p.file, Index: number - 1}}
}

func (p *pdf) write(number int, out *page) error {
	page := p.at(number)
	lines, err := p.textLines(page)
	if errors.Is(err, pdferrors.ErrPage) {
		out.text("[This page is damaged.]")
		return nil
	} else if err != nil {
		return err
	}
	if scanned, err := p.isScan(page, writeLines(lines, out)); err != nil {
		return err
	} else if scanned {
		out.put(Line{Text: "[This page is a picture, with little or no text to search.]", Scanned: true})
	}
	return p.annotations(page, out)
}

func (p *pdf) isScan(page requests.Page, letters int) (bool, error) {
	if letters >= scanLetters {
		return false, nil
	}
	objects, err := p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || letters == 0 {
		return err == nil && objects.Count > 0, err
	}
	for i := range objects.Count {
		object, err := p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return false, err
		}
		kind, err := p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type == enums.FPDF_PAGEOBJ_IMAGE || kind.Type == enums.FPDF_PAGEOBJ_FORM {
			return err == nil, err
		}
	}
	return false, nil
}

// annotations writes what people have filled in or noted, which is no part of a page's text.
func (p *pdf) annotations(page requests.Page, out *page) error {
	count, err := p.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	hasFields := false
	for i := range count.Count {
		found, err := p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // An entry that is no annotation.
		}
		kind, err := p.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})
		if err != nil {
			return err
		}
		hasFields = hasFields || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_WIDGET
		note, err := p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: found.Annotation, Key: "Contents"})
		if err == nil && note.Value != "" && kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_LINK {
			out.text("[comment]: " + note.Value)
		}
		if _, err := p.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}); err != nil {
			return err
		}
	}
	if !hasFields {
		return nil
	}
	form, err := p.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		out.text("[This page has a form whose fields cannot be read. See it as a picture.]")
		return p.ctx.Err()
	}
	for _, field := range form.Fields {
		value := strings.Join(field.Values, ", ")
		if field.Value != nil {
			value = *field.Value
		} else if field.IsChecked != nil && *field.IsChecked {
			value = "checked"
		}
		if value != "" {
			out.text(fmt.Sprintf("[field %s]: %s", oneLine(field.Name+" "+field.ToolTip), value))
		}
	}
	return nil
}

func (p *pdf) render(number int) ([]byte, error) {
	drawn, err := p.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: p.at(number), Width: longSide, Height: longSide, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true,
	})
	if err != nil {
		return nil, err
	}
	defer drawn.Cleanup()
	var file bytes.Buffer
	err = jpeg.Encode(&file, drawn.Result.RenderedImage, &jpeg.Options{Quality: 85})
	return file.Bytes(), err
}
