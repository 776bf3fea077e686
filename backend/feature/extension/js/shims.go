package js

import (
	"embed"
	"fmt"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// maxCallDepth is about a fifth of Node's. Unwinding through goja's native frames costs its square.
const maxCallDepth = 2000

//go:embed shims/*.js
var shimFiles embed.FS

// compiledShims holds a *goja.Program by name. They never change, so runtimes share them.
var compiledShims sync.Map

// natives are the Go functions that one shim sees as "native".
type natives = map[string]any

func (r *Runtime) setUp() error {
	r.vm.SetMaxCallStackSize(maxCallDepth)
	r.vm.SetParserOptions(parser.WithDisableSourceMaps)
	r.vm.SetPromiseRejectionTracker(r.trackRejection)
	r.errorClass, r.goError = r.vm.Get("Error"), goja.NewSymbol("cause")
	r.guardRecursion()
	r.enter, _ = goja.AssertFunction(r.shim("globals").Get("enter"))
	return nil
}

// shim returns the exports of shims/name.js, and runs the file on first use.
func (r *Runtime) shim(name string) *goja.Object {
	if exports, loaded := r.shims[name]; loaded {
		return exports
	}
	program, compiled := compiledShims.Load(name)
	if !compiled {
		source, err := shimFiles.ReadFile("shims/" + name + ".js")
		must(err)
		program = goja.MustCompile("internal:"+name, fmt.Sprintf("(function (shim, native) {%s\n})", source), true)
		compiledShims.Store(name, program)
	}
	body, err := r.vm.RunProgram(program.(*goja.Program))
	must(err)
	run, _ := goja.AssertFunction(body)
	r.shims[name] = r.invoke(run, r.shim, r.nativesOf(name)).ToObject(r.vm)
	return r.shims[name]
}

func (r *Runtime) nativesOf(name string) natives {
	switch name {
	case "globals":
		started := time.Now()
		return natives{
			"after":   r.after,
			"log":     r.log,
			"waiting": func() bool { return len(r.timers.waiting) > 0 || r.children.Load() > 0 },
			"report":  func(reason goja.Value) { r.report(r.rejection(reason)) },
			"elapsed": func() float64 { return float64(time.Since(started)) / float64(time.Millisecond) },
		}
	case "buffer":
		return r.bufferNatives()
	case "child_process":
		return natives{"spawn": r.spawn, "spawnSync": r.spawnSync}
	case "crypto":
		return r.cryptoNatives()
	case "fetch":
		return natives{"fetch": r.fetch}
	case "fs":
		return r.fsNatives()
	case "intl":
		return natives{"zone": r.zone, "localZone": localZone}
	case "net":
		return natives{"ipVersion": ipVersion}
	case "os", "process":
		return r.systemNatives()
	}
	return nil
}

// invoke calls into JavaScript, and passes on what that throws.
func (r *Runtime) invoke(function goja.Callable, arguments ...any) goja.Value {
	return r.invokeOn(goja.Undefined(), function, arguments)
}

func (r *Runtime) call(object *goja.Object, method string, arguments ...any) goja.Value {
	function, ok := goja.AssertFunction(object.Get(method))
	if !ok {
		panic(r.vm.NewTypeError("%s is not a function", method))
	}
	return r.invokeOn(object, function, arguments)
}

func (r *Runtime) invokeOn(this goja.Value, function goja.Callable, arguments []any) goja.Value {
	values := make([]goja.Value, len(arguments))
	for i, argument := range arguments {
		if values[i] = goja.Undefined(); argument != nil {
			values[i] = r.vm.ToValue(argument)
		}
	}
	result, err := function(this, values...)
	must(err)
	return result
}
