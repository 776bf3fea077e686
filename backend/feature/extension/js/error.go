package js

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/dop251/goja"
)

var (
	// ErrClosed is what calls return once the runtime is closed.
	ErrClosed = errors.New("the module was stopped")
	// ErrDead is what calls return once a runtime can run nothing more. OnFault gets it too; close the runtime.
	ErrDead = errors.New("the module is stuck and cannot go on; turn it off and on again")
	// ErrInterrupted is in the *Error of code that was stopped: it spun, recursed without end, called process.exit or made Go panic.
	ErrInterrupted = errors.New("the module was interrupted")
)

// Error is a failure of a module, at a place in its own source.
type Error struct {
	// Message has the error's name in front, unless that is plain "Error".
	Message string
	// File is an absolute path. It is "", and Line is 0, when the place is not known.
	File string
	Line int

	cause error
}

func (e *Error) Error() string {
	switch {
	case e.File == "":
		return e.Message
	case e.Line == 0:
		return fmt.Sprintf("%s: %s", filepath.Base(e.File), e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", filepath.Base(e.File), e.Line, e.Message)
}

// Unwrap gives ErrInterrupted, or the Go error that a binding or a Promise's work failed with.
func (e *Error) Unwrap() error { return e.cause }

func located(message string, frames []goja.StackFrame, cause error) *Error {
	failure := &Error{Message: message, cause: cause}
	for _, frame := range frames {
		at := frame.Position()
		if path := filePath(at.Filename); path != "" {
			failure.File, failure.Line = path, at.Line
			break
		}
	}
	return failure
}

func compileError(entry string, err error) *Error {
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		at := syntax.File.Position(syntax.Offset)
		return &Error{Message: syntax.Message, File: filePath(at.Filename), Line: at.Line}
	}
	return &Error{Message: err.Error(), File: entry}
}

// rejection describes a value that was thrown or rejected with. Only a throw brings out an error's stack.
func (r *Runtime) rejection(reason goja.Value) *Error {
	return r.thrown(r.vm.Try(func() { panic(reason) }))
}

// thrown may run the module's getters, so it belongs inside a turn.
func (r *Runtime) thrown(exception *goja.Exception) *Error {
	message, value := "An error that cannot be shown", exception.Value()
	var cause error
	_ = r.vm.Try(func() { // A getter that throws leaves the message as far as it got.
		object, isObject := value.(*goja.Object)
		if !isObject {
			message = value.String()
			return
		}
		if !given(object.Get("message")) {
			message = r.call(r.shim("inspect"), "inspect", value).String()
			return
		}
		message = object.Get("message").String()
		if name := object.Get("name"); given(name) && name.String() != "Error" && name.String() != "GoError" {
			message = name.String() + ": " + message
		}
		if held := object.GetSymbol(r.goError); given(held) {
			cause, _ = held.Export().(error)
		} else {
			cause = exception.Unwrap()
		}
	})
	return located(message, exception.Stack(), cause)
}

// describe makes a JavaScript error stand for err.
func (r *Runtime) describe(failure *goja.Object, err error) *goja.Object {
	must(failure.DefineDataProperty("message", r.vm.ToValue(err.Error()), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	must(failure.DefineDataPropertySymbol(r.goError, r.vm.ToValue(err), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	if code := systemCode(err); code != "" {
		must(failure.Set("code", code))
	}
	return failure
}

// check throws err, if there is one, into JavaScript.
func (r *Runtime) check(err error) {
	if err != nil {
		failure, thrown := r.vm.New(r.errorClass)
		must(thrown)
		panic(r.describe(failure, err))
	}
}

// systemCode is Node's name for a failure of the system, or "".
func systemCode(err error) string {
	for _, known := range []struct {
		code string
		err  error
	}{
		{"ENOTEMPTY", syscall.ENOTEMPTY}, {"ENOTDIR", syscall.ENOTDIR}, {"EISDIR", syscall.EISDIR}, {"EINVAL", syscall.EINVAL},
		{"EXDEV", syscall.EXDEV}, {"ELOOP", syscall.ELOOP}, {"ENOSPC", syscall.ENOSPC}, {"EPIPE", syscall.EPIPE},
		{"EPERM", syscall.EPERM}, {"ESRCH", os.ErrProcessDone}, {"ECONNREFUSED", syscall.ECONNREFUSED}, {"ECONNRESET", syscall.ECONNRESET},
		{"POCKET_NOT_PUBLIC", ErrNotPublic}, {"POCKET_REDIRECTS", errRedirects}, {"POCKET_TOO_LARGE", errOverMax},
		{"ENOENT", fs.ErrNotExist}, {"ENOENT", exec.ErrNotFound}, {"EEXIST", fs.ErrExist}, {"EACCES", fs.ErrPermission}, {"EBADF", fs.ErrClosed},
	} {
		if errors.Is(err, known.err) {
			return known.code
		}
	}
	return ""
}

// must passes on what JavaScript threw, or its interruption.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func given(value goja.Value) bool {
	return value != nil && !goja.IsUndefined(value) && !goja.IsNull(value)
}
