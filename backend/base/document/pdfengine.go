package document

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// compileFlag makes the program compile PDFium into a folder, and end.
const compileFlag = "--compile-pdf-reader"

// engine is PDFium as WebAssembly, which sees no file and has its own memory. Compiling it takes seconds, so that is done once and kept.
type engine struct {
	once sync.Once
	// ready ends when pool or err is set.
	ready  context.Context
	finish context.CancelFunc
	pool   pdfium.Pool
	err    error
	// interpreting is true while a document has the interpreter, which is too large to have twice.
	interpreting atomic.Bool
}

var pdfEngine = newEngine()

func newEngine() *engine {
	e := &engine{}
	e.ready, e.finish = context.WithCancel(context.Background())
	return e
}

func init() {
	if len(os.Args) != 3 || os.Args[1] != compileFlag {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // It ends when the app does.
		os.Exit(1)
	}()
	if compileInto(os.Args[2]) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// Prepare compiles the PDF engine in the background, unless cache holds it already.
func Prepare(cache string) {
	if cache != "" && !isCompiled(cache) {
		pdfEngine.start(cache)
	}
}

func (e *engine) start(cache string) {
	e.once.Do(func() {
		go func() {
			defer e.finish()
			defer debug.FreeOSMemory()
			if cache != "" && !isCompiled(cache) {
				_ = compileApart(cache) // Then it is compiled here.
			}
			if e.pool, e.err = compiled(cache); e.err != nil && cache != "" {
				e.pool, e.err = compiled("") // A full disk only makes it slower.
			}
		}()
	})
}

// compileApart has a process of its own compile, so that the app never holds that memory.
func compileApart(cache string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(context.Background(), program, compileFlag, cache)
	if _, err := child.StdinPipe(); err != nil {
		return err
	}
	return child.Run()
}

func compileInto(cache string) error {
	lock := flock.New(filepath.Join(cache, "compiling")) // Test programs share a cache.
	if err := cmp.Or(os.MkdirAll(cache, 0o700), lock.Lock()); err != nil || isCompiled(cache) {
		return err
	}
	defer lock.Close()
	// What other versions compiled, and what a kill left half written.
	old, _ := os.ReadDir(cache)
	for _, entry := range old {
		if strings.HasPrefix(entry.Name(), "wazero-") {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name())) // It only takes room.
		}
	}
	if _, err := compiled(cache); err != nil {
		return err
	}
	return os.WriteFile(stampIn(cache), []byte(engineVersion()), 0o600)
}

func stampIn(cache string) string { return filepath.Join(cache, "wazero-stamp") }

// isCompiled has to go by a stamp, since wazero says what it has kept only by taking its time.
func isCompiled(cache string) bool {
	stamp, err := os.ReadFile(stampIn(cache))
	return cache != "" && err == nil && string(stamp) == engineVersion()
}

func engineVersion() string {
	version := runtime.GOOS + " " + runtime.GOARCH
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if strings.HasSuffix(module.Path, "/go-pdfium") || strings.HasSuffix(module.Path, "/wazero") {
				version += fmt.Sprint(" ", module.Version)
			}
		}
	}
	return version
}

func compiled(cache string) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig()
	if cache != "" {
		kept, err := wazero.NewCompilationCacheWithDir(cache)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(kept)
	}
	return newPool(experimental.WithCompilationWorkers(context.Background(), min(runtime.NumCPU(), 4)), config)
}

// newPool's calls end with ctx.
func newPool(ctx context.Context, config wazero.RuntimeConfig) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(newPDFMemory)),
		MaxTotal: maxPDFs, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		// Without the check for a context's end, a page that loops could be neither stopped nor interrupted for garbage collection.
		RuntimeConfig: config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxPDFMemory >> 16).WithCloseOnContextDone(true).WithDebugInfoEnabled(false),
	})
}
