// Package js builds JavaScript and TypeScript modules and runs each in a runtime of its own,
// with an event loop and the commonly used parts of Node. It knows nothing of the app.
package js

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
)

const bundleName = "bundle.js"

// Bundle is a built module. Any number of runtimes may load it.
type Bundle struct {
	// Files are the files on disk that went into it, for watching.
	Files []string

	// Code is a function of the runtime.
	Code      string
	entry     string
	sourceMap []byte
}

// Build bundles entry with what it imports. packages maps a bare import to the source of an ES module.
// A mistake in the source is an *Error; the Bundle beside it cannot be loaded, but has the Files read so far.
func Build(entry string, packages map[string]string) (*Bundle, error) {
	// goja has no modules, and esbuild's other formats refuse top-level await, so this is an ES module that exports nothing.
	return build(entry, packages, `__runtime.exports = all;`)
}

// Flatten is Build for reading, not running. The code ends in __main(its default export), and calls __runtime.require for each package.
func Flatten(entry string) (*Bundle, error) { return build(entry, nil, `__main(all.default);`) }

func build(entry string, packages map[string]string, last string) (*Bundle, error) {
	entry, err := filepath.Abs(entry)
	if err != nil {
		return &Bundle{}, err
	}
	dir := filepath.Dir(entry)
	sources := &sources{entry: entry, packages: packages, files: []string{entry}}
	result := api.Build(api.BuildOptions{
		Stdin:            &api.StdinOptions{Contents: `import * as all from "` + entryImport + `"; ` + last},
		Format:           api.FormatESModule,
		Banner:           map[string]string{"js": `(async function (__runtime, require) { "use strict";`},
		Footer:           map[string]string{"js": `})`},
		Bundle:           true,
		AbsWorkingDir:    dir,
		Outfile:          bundleName,
		Platform:         api.PlatformNode,
		PreserveSymlinks: true,
		Target:           api.ES2022,
		Supported:        map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "hashbang": false},
		Define:           map[string]string{"import.meta": metaName},
		TsconfigRaw:      "{}",
		Sourcemap:        api.SourceMapExternal,
		SourcesContent:   api.SourcesContentExclude,
		LegalComments:    api.LegalCommentsNone,
		LogLevel:         api.LogLevelSilent,
		Plugins:          []api.Plugin{{Name: "sources", Setup: sources.setUp}},
	})
	slices.Sort(sources.files)
	bundle := &Bundle{Files: slices.Compact(sources.files), entry: entry}
	if len(result.Errors) > 0 {
		return bundle, buildError(entry, result.Errors[0])
	}
	for _, output := range result.OutputFiles {
		switch filepath.Base(output.Path) {
		case bundleName:
			bundle.Code = string(output.Contents)
		case bundleName + ".map":
			bundle.sourceMap = output.Contents
		}
	}
	return bundle, nil
}

func buildError(entry string, message api.Message) *Error {
	failure := &Error{Message: message.Text, File: entry}
	if at := message.Location; at != nil && at.File != "<stdin>" {
		failure.File, failure.Line = at.File, at.Line
		if onDisk := at.Namespace == "" || at.Namespace == "file"; onDisk && !filepath.IsAbs(at.File) {
			failure.File = filepath.Join(filepath.Dir(entry), at.File)
		}
	}
	return failure
}

func (b *Bundle) compile() (*goja.Program, error) {
	entry, code, sourceMap := b.entry, b.Code, b.sourceMap
	tree, err := parser.ParseFile(nil, bundleName, code+"//# sourceMappingURL=map", 0,
		parser.WithSourceMapLoader(func(string) ([]byte, error) { return withFileURLs(sourceMap, filepath.Dir(entry)) }))
	if err != nil {
		return nil, &Error{Message: fmt.Sprintf("This syntax is not supported here: %v", err), File: entry}
	}
	program, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, compileError(entry, err)
	}
	return program, nil
}

// withFileURLs names a source map's files as Node does in a stack, in a form that goja leaves alone.
func withFileURLs(sourceMap []byte, dir string) ([]byte, error) {
	var parsed struct {
		Version  int      `json:"version"`
		Sources  []string `json:"sources"`
		Mappings string   `json:"mappings"`
		Names    []string `json:"names"`
	}
	if err := json.Unmarshal(sourceMap, &parsed); err != nil {
		return nil, err
	}
	for i, source := range parsed.Sources {
		if unescaped, err := url.PathUnescape(source); err == nil {
			source = unescaped
		}
		if source == "<stdin>" || strings.HasPrefix(source, virtual) {
			parsed.Sources[i] = "internal:" + url.PathEscape(source)
		} else if !strings.HasPrefix(source, "file:") {
			parsed.Sources[i] = fileURL(filepath.Join(dir, source))
		}
	}
	return json.Marshal(parsed)
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// filePath returns "" for anything but a file URL.
func filePath(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	if withDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(withDrive) != "" {
		return filepath.FromSlash(withDrive)
	}
	return filepath.FromSlash(parsed.Path)
}
