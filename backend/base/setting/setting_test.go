package setting_test

import (
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/testkit"
)

func TestOnlyAListOrAnObjectIsAskedForAsJSON(t *testing.T) {
	settings := testkit.NewBase(t).Settings
	setting.Define(settings, "steps", 50, nil)
	setting.Define(settings, "hosts", []string{}, nil)
	err := settings.Set("steps", "2.5")
	testkit.Fault(t, err, fault.Invalid, "a whole number", "such as 50")
	testkit.Lacks(t, err.Error(), "JSON")
	testkit.Fault(t, settings.Set("hosts", "a, b"), fault.Invalid, "a list", "as JSON")
}
