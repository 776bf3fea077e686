package task

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/screen"
)

// dialog is Android's question about a permission.
type dialog struct {
	question string
	// allow and deny are nil when no button is known to say so.
	allow, deny *screen.Element
}

func drawsPermissions(app string) bool {
	return slices.Contains([]string{
		"com.android.permissioncontroller", "com.google.android.permissioncontroller", "com.android.packageinstaller",
		"com.google.android.packageinstaller", "com.samsung.android.permissioncontroller", "com.lbe.security.miui",
	}, app)
}

// permissionDialog goes by package and resource id, which no other app can fake and no language changes.
func permissionDialog(view *screen.View) (found dialog, ok bool) {
	own := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool {
		return !drawsPermissions(e.Package) || !strings.HasPrefix(e.Resource, "permission_")
	})
	find := func(resource string) int {
		return slices.IndexFunc(own, func(e screen.Element) bool { return e.Resource == resource })
	}
	if !slices.ContainsFunc(own, func(e screen.Element) bool {
		return strings.HasSuffix(e.Resource, "_button") || strings.Contains(e.Resource, "_button_")
	}) {
		return found, view.NoTree != "" && drawsPermissions(view.App) // Unread, it may well be one.
	}
	for _, e := range view.Elements {
		if drawsPermissions(e.Package) && strings.ContainsAny(e.Label, "?？") {
			found.question = e.Label
		}
	}
	if i := find("permission_message"); i >= 0 {
		found.question = own[i].Label
	}
	for _, resource := range []string{"permission_allow_foreground_only_button", "permission_allow_one_time_button", "permission_allow_button"} {
		if i := find(resource); i >= 0 && found.allow == nil {
			found.allow = &own[i]
		}
	}
	if i := slices.IndexFunc(own, func(e screen.Element) bool {
		return strings.HasPrefix(e.Resource, "permission_deny") || strings.HasPrefix(e.Resource, "permission_no_upgrade")
	}); i >= 0 {
		found.deny = &own[i]
	}
	return found, true
}

// checkpoint gives the call for a screen that is not the model's to decide on: a lock, or a permission dialog.
func (p *policy) checkpoint(ctx context.Context) *message.Call {
	if p.view.Locked {
		problem := "The phone is locked."
		if p.Lease.RefusedPIN() {
			problem = "The kept PIN did not unlock the phone."
		}
		return newCall(authTool, authArgs{Capability: unlock, Instruction: cmp.Or(p.stillLocked, problem) + " Unlock it yourself and approve, or give its PIN."})
	}
	p.stillLocked = ""
	asked, isDialog := permissionDialog(p.view)
	if !isDialog {
		return nil
	}
	// A phone that does not say what it is counts as real.
	if identity, _ := p.Lease.Phone().Identify(ctx); identity.Emulator && asked.allow != nil {
		return newCall(tapElementTool, tapElementArgs{ElementID: asked.allow.ID})
	}
	return newCall(authTool, authArgs{Capability: "permission", Instruction: asked.instruction()})
}

// instruction is what the person is asked.
func (d dialog) instruction() string {
	text := "Android asks for a permission."
	if d.question != "" {
		text = "Android asks: " + safetext.Quoted(d.question, 300)
	}
	if d.allow == nil {
		text += " Answer it on the phone, then approve."
	}
	return text
}

func newCall(tool string, arguments any) *message.Call {
	encoded, _ := json.Marshal(arguments) // Plain data.
	return &message.Call{Name: tool, Arguments: string(encoded)}
}
