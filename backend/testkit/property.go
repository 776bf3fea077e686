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

// SlowProperty is Property on 30 cases and not 100, for the only property of a package. -rapid.checks=N tries more.
func SlowProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		Check(t, checks.Value.Set("30"))
	}
	Property(t, property)
}
