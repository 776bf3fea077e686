package task

import "context"

// maxDialogs is more permissions than an app asks for in a row.
const maxDialogs = 6

// turnDown answers the permission dialog that a person was asked about, which would otherwise stop every later task too.
// Their no presses Don't allow. With no answer, and for the dialogs that follow, Back decides nothing. It says what it pressed.
func (p *policy) turnDown(ctx context.Context, instruction string, rejected bool) (pressed string) {
	if !rejected && p.Lease.Paused() {
		return ""
	}
	for count := range maxDialogs {
		now, err := p.readScreenUnlocked(ctx)
		if err != nil {
			break
		}
		showing, isDialog := permissionDialog(now)
		asked := showing.instruction() == instruction
		switch {
		case !isDialog, count == 0 && !asked: // The person has answered it on the phone.
			return pressed
		case rejected && count == 0 && showing.deny != nil:
			if err = p.Lease.Phone().Tap(ctx, now.Target(*showing.deny)); err == nil {
				pressed = " Tapped " + showing.deny.Name() + "."
			}
		default:
			err = p.Lease.Phone().Press(ctx, "BACK")
		}
		if err != nil {
			break // The next task asks about it.
		}
	}
	return pressed
}
