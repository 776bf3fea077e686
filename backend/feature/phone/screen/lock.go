package screen

import "slices"

// asksForPIN knows the lock screen's own entries, old and new. The older SIM prompt has other ids, but the newer one
// is the very same pad: only the SIM's state tells them apart.
func asksForPIN(n *node) bool {
	if !n.hidden && (n.app == "com.android.systemui" || n.app == "com.android.keyguard") &&
		slices.Contains([]string{"pinEntry", "passwordEntry", "pin_pad_grid", "bouncer_text_entry"}, n.id()) {
		// After too many wrong tries the pad stays, with its keys turned off.
		return !n.disabled && (len(n.children) == 0 || !n.children[0].disabled)
	}
	return slices.ContainsFunc(n.children, asksForPIN)
}
