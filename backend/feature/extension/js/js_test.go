package js_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"go.uber.org/goleak"

	"sidepocket/backend/feature/extension/js"
	"sidepocket/backend/testkit"
)

type module struct {
	*js.Runtime
	exports *goja.Object
}

func build(t *testing.T, entry string) *js.Bundle {
	t.Helper()
	bundle, err := js.Build(entry, map[string]string{"kit": "export const one: number = 1"})
	testkit.Check(t, err)
	return bundle
}

func start(t *testing.T, bundle *js.Bundle, options js.Options) module {
	t.Helper()
	r := js.New(options)
	t.Cleanup(r.Close)
	exports, err := r.Load(t.Context(), bundle)
	testkit.Check(t, err)
	return module{r, exports}
}

func load(t *testing.T, source string, options js.Options) module {
	t.Helper()
	return start(t, build(t, testkit.WriteFile(t, t.TempDir(), "a é%.ts", source)), options)
}

// call awaits an export, which gets a signal for ctx and a Go function that panics.
func (m module) call(ctx context.Context, name string) (text string, err error) {
	err = m.Await(ctx, func(vm *goja.Runtime) (goja.Value, error) {
		function, _ := goja.AssertFunction(m.exports.Get(name))
		return function(nil, m.Signal(ctx), vm.ToValue(func() { panic("a bug") }))
	}, func(vm *goja.Runtime, value goja.Value) error { return js.FromJS(vm, value, &text) })
	return text, err
}

func (m module) expect(t *testing.T, name, want string) {
	t.Helper()
	if got, err := m.call(t.Context(), name); err != nil || got != want {
		t.Errorf("%s gave %q, %v; want %q", name, got, err, want)
	}
}

func serve(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); r.URL.Path {
		case "/silent":
			<-r.Context().Done()
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<20))
			}
		default:
			w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
			_, _ = w.Write(body)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("ECHO_URL", server.URL)
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it runs Unix programs")
	}
}

func TestBuiltInsAnswerAsNodeDoes(t *testing.T) {
	needsUnix(t)
	serve(t)
	recorded, err := os.ReadFile("testdata/node.txt")
	testkit.Check(t, err)
	var got []string
	start(t, build(t, "testdata/node.mjs"), js.Options{Log: func(_, text string) { got = append(got, text) }, OnFault: func(err error) { t.Error(err) }})
	for i, want := range strings.Split(strings.TrimSpace(string(recorded)), "\n") {
		if got[i] != want {
			t.Errorf("\n got %s\nwant %s", got[i], want)
		}
	}
}

func TestBuildReadsFilesAsPeopleSaveThem(t *testing.T) {
	dir := t.TempDir()
	data := testkit.WriteFile(t, dir, "data.json", "\xff\xfe[\x007\x00]\x00")
	part := testkit.WriteFile(t, dir, "part.ts", "\ufeffexport const file = import.meta.filename;\r\nexport async function* count() { yield 2 }\r\n")
	entry := testkit.WriteFile(t, dir, "main.ts", `import data from "./data.json"; import { file, count } from "./part.ts"; import { one } from "kit";
		const counted = await Array.fromAsync(count());
		export const all = () => [data, one, counted, file, import.meta.dirname].join()`)
	bundle := build(t, entry)
	if want := []string{data, entry, part}; !slices.Equal(bundle.Files, want) {
		t.Errorf("files %v, want %v", bundle.Files, want)
	}
	start(t, bundle, js.Options{}).expect(t, "all", "7,1,2,"+part+","+dir)

	testkit.WriteFile(t, dir, "part.ts", "\r\nconst = 1")
	var failure *js.Error
	if _, err := js.Build(entry, nil); !errors.As(err, &failure) || failure.File != part || failure.Line != 2 {
		t.Errorf("got %#v", err)
	}
}

func TestFailuresNameTheirCauseAndLine(t *testing.T) {
	serve(t)
	m := load(t, `import { z } from "zod"; import { two } from "kit"; import net from "node:net"; import * as fs from "fs";
		export const unknown = () => z.string();
		export const absent = () => two();
		export const builtIn = () => new net.Socket();
		export const part = async () => { await 1; fs.globSync("*") };
		export const file = () => fs.promises.readFile("no-such-file");
		export const large = async () => (await fetch(process.env.ECHO_URL + "/endless")).text();`, js.Options{})
	for name, want := range map[string]string{
		"unknown": "a é%.ts:2: zod.z.string is not", "absent": ":3: kit.two is not", "builtIn": ":4: node:net.Socket is not",
		"part": ":5: node:fs.globSync is not", "file": ":6: ENOENT", "large": "larger than 64 MB",
	} {
		if _, err := m.call(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestPromiseCarriesDataErrorsAndPanics(t *testing.T) {
	m := load(t, "", js.Options{})
	await := func(work func(context.Context) (any, error)) (got []int, err error) {
		err = m.Await(t.Context(), func(*goja.Runtime) (goja.Value, error) { return m.Promise(work), nil },
			func(vm *goja.Runtime, value goja.Value) error { return js.FromJS(vm, value, &got) })
		return got, err
	}
	if got, err := await(func(context.Context) (any, error) { return []int{4}, nil }); err != nil || !slices.Equal(got, []int{4}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := await(func(context.Context) (any, error) { return nil, io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	if _, err := await(func(context.Context) (any, error) { panic("a bug") }); err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v", err)
	}
}

func TestCyclesLeakNoGoroutine(t *testing.T) {
	serve(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	bundle := build(t, testkit.WriteFile(t, t.TempDir(), "a.js", `setInterval(() => {}, 1); fetch(process.env.ECHO_URL + "/silent");
		await (await fetch(process.env.ECHO_URL)).text();
		export const listen = (signal) => (signal.addEventListener("abort", () => {}), /a(?=b)/.exec("ab")[0])`))
	for range 50 {
		m := start(t, bundle, js.Options{})
		m.expect(t, "listen", "a")
		m.Close()
	}
}
