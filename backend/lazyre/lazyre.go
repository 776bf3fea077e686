// Package lazyre compiles a package's regular expressions on first use. Compiling them all would slow every start of the program.
package lazyre

import (
	"regexp"
	"sync"
	"testing"
)

// New returns a function that gives the compiled pattern. In a test it compiles at once, so that a bad pattern cannot go unnoticed.
func New(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
