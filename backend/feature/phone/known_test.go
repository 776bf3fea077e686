package phone

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestKnownScreens(t *testing.T) {
	scenarios(t, map[string]func(*testing.T, *rig, *testphone.Phone){"in a run": knownInARun, "after a restart": knownAfterARestart})
}

func knownInARun(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Fail(testphone.OverrideSize) // Smaller pictures are quicker.
	var counts []int
	counted := func(reply turn) turn { return after(func() { counts = append(counts, dumps(phone)) }, reply) }
	home := call("keyevent", `{"keycode":"HOME"}`)
	phone.Open(testphone.ShopApp)
	s := r.session(phone, "Order", counted(home), counted(tap("Shop")),
		// The cart is known. It is dumped all the same when nothing has changed, before a confirmed tap, and when it is black.
		counted(call("wait", "")), counted(home), counted(after(func() { r.Secrets.Learn("5.00") }, tap("Shop"))), counted(tap("Place order")),
		counted(after(func() { phone.Fail(testphone.BlackFrame) }, home)), counted(tap("Shop")), counted(finish("Done.")))
	s.succeed("Done.")
	testkit.Equal(t, counts, []int{1, 2, 2, 3, 3, 3, 5, 6, 7})
	s.wantInPrompt(3, "“Total: $5.00”", "button “Place order”")
	s.wantInPrompt(6, "“Total: $[hidden]”")
}

func knownAfterARestart(t *testing.T, r *rig, phone *testphone.Phone) {
	phone.Fail(testphone.OverrideSize) // Smaller pictures are quicker.
	again := func(task string, script ...turn) (dumped int) {
		r.known.Clear()
		phone.Open(testphone.LauncherApp)
		phone.Forget()
		r.does(phone, task, script...)
		return dumps(phone)
	}
	again("Note milk", tap("Notes"), tap("Title"), typeText("milk"), call("keyevent", `{"keycode":"BACK"}`), tap("Clear"))
	testkit.Equal(t, again("Note milk"), 1)                      // The last screen, which the model gets.
	testkit.Equal(t, again("Note tea", runRoutine(1, "tea")), 4) // The first, and those that follow the new text.

	var stored string
	testkit.Check(t, r.base.DB.QueryRowContext(t.Context(), `SELECT group_concat(steps) FROM routines`).Scan(&stored))
	testkit.Contains(t, stored, "pixels")
	testkit.Lacks(t, stored, "Monday", "Body", "Save")
}
