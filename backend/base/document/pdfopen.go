package document

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/tetratelabs/wazero"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/fault"
)

// headStart is the longest that the compiler leaves the processor and the memory to a first page.
const headStart = 2 * time.Second

// slowPages is how many pages the interpreter reads. For more, it would only hold the compiler up.
const slowPages = 4

// pdf is an open PDF. Until the engine is compiled it may be in the interpreter, which starts in a second and reads some thirty times slower.
type pdf struct {
	*Document
	pdfium.Pdfium
	file   references.FPDF_DOCUMENT
	data   *io.SectionReader
	engine *engine
	cache  string
	// interpreted is nil outside the interpreter. It ends when the engine is ready.
	interpreted context.Context
	pagesRead   int
}

func (d *Document) openPDF(data *io.SectionReader, e *engine, options Options) error {
	p := &pdf{Document: d, data: data, engine: e, cache: options.Cache}
	d.Unit, d.page = "page", p.writePage
	d.picture = func(number int) (picture []byte, err error) {
		err = p.do(func() (err error) {
			picture, err = p.render(number)
			return err
		})
		return picture, err
	}
	if e.ready.Err() == nil && !isCompiled(p.cache) && e.interpreting.CompareAndSwap(false, true) {
		if d.slow = options.Hurry; !d.slow {
			e.start(p.cache)
		}
		if err := p.interpret(); p.interpreted.Err() == nil {
			return err
		}
	}
	return p.openCompiled()
}

func (p *pdf) interpret() error {
	ctx, cancel := clock.While(p.ctx, p.engine.ready)
	late := time.AfterFunc(headStart, func() { p.engine.start(p.cache) })
	pool, err := newPool(ctx, wazero.NewRuntimeConfigInterpreter())
	p.interpreted = ctx
	p.release = sync.OnceFunc(func() {
		if late.Stop(); pool != nil {
			_ = pool.Close() // Its memory goes either way.
		}
		cancel()
		pool, p.Pdfium = nil, nil
		go debug.FreeOSMemory()
		p.engine.interpreting.Store(false)
		p.engine.start(p.cache)
	})
	if err != nil {
		return err
	}
	return p.openIn(pool.GetInstanceWithContext(ctx))
}

func (p *pdf) openCompiled() error {
	if p.release != nil {
		p.release()
	}
	p.engine.start(p.cache)
	select {
	case <-p.ctx.Done():
		return p.ctx.Err()
	case <-p.engine.ready.Done():
	}
	if p.engine.err != nil {
		return fault.New(fault.Failed, "The PDF reader cannot start: %v.", p.engine.err).Fix("Start Sidepocket again.")
	}
	instance, err := p.engine.pool.GetInstanceWithContext(p.ctx)
	if err == nil {
		stop := context.AfterFunc(p.ctx, func() { _ = instance.Kill() }) // The call that it ends gives the error.
		p.release = func() {
			if stop() {
				_ = instance.Close() // Its memory goes either way.
			}
		}
	}
	if err = p.openIn(instance, err); err == nil {
		p.interpreted, p.slow = nil, false
	}
	return err
}

func (p *pdf) openIn(instance pdfium.Pdfium, err error) error {
	if err != nil {
		return err
	}
	opened, err := instance.OpenDocument(&requests.OpenDocument{FileReader: p.data, FileReaderSize: p.data.Size()})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return p.locked()
	} else if errors.Is(err, pdferrors.ErrFormat) {
		return errors.New("it is not a whole PDF")
	} else if err != nil {
		return outOfMemory(err)
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err == nil {
		p.Pdfium, p.file, p.Pages = instance, opened.Document, count.PageCount
	}
	return err
}

// do does work again in the compiled engine, if that overtakes the interpreter.
func (p *pdf) do(work func() error) error {
	if p.interpreted != nil {
		if p.pagesRead++; p.pagesRead <= slowPages && p.interpreted.Err() == nil {
			if err := work(); p.interpreted.Err() == nil {
				return outOfMemory(err)
			}
		}
		if err := p.openCompiled(); err != nil {
			return err
		}
	}
	return outOfMemory(work())
}

// writePage holds the lines back until it has them all, since do may start again.
func (p *pdf) writePage(number int, out *page) error {
	if out.title("Page %d of %d", number, p.Pages); out.err != nil {
		return nil
	}
	var lines []Line
	err := p.do(func() error {
		lines = nil
		return p.write(number, &page{mask: out.mask, each: func(line Line) bool {
			lines = append(lines, line)
			return true
		}})
	})
	for _, line := range lines {
		out.put(line)
	}
	return err
}
