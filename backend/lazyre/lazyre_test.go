package lazyre

import "testing"

func TestAPatternIsCompiledOnce(t *testing.T) {
	digits := New(`\d+`)
	if first := digits(); first != digits() || first.FindString("a12b") != "12" {
		t.Errorf("got %p and %p, for %q", first, digits(), first)
	}
}

func TestABadPatternFailsATestThatNeverUsesIt(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the pattern was accepted")
		}
	}()
	New(`(`)
}
