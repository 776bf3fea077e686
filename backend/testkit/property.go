package testkit

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on the same generated cases every run. -rapid.seed=N tries others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		Check(t, seed.Value.Set("1"))
	}
	rapid.Check(t, property)
}
