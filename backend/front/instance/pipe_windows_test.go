package instance

import (
	"context"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"sidepocket/backend/testkit"
)

func TestOnlyTheUserMayConnect(t *testing.T) {
	dir := t.TempDir()
	own(t, dir).Serve(func(context.Context, *Caller) int { return 0 }, func() {})
	conn := testkit.Must(Dial(dir))(t)
	defer conn.Close()
	security := testkit.Must(windows.GetSecurityInfo(windows.Handle(conn.Fd()), windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION))(t)
	allowed, _, err := security.DACL()
	testkit.Check(t, err)
	testkit.Equal(t, allowed.AceCount, 1)
	var entry *windows.ACCESS_ALLOWED_ACE
	testkit.Check(t, windows.GetAce(allowed, 0, &entry))
	user := testkit.Must(windows.GetCurrentProcessToken().GetTokenUser())(t)
	testkit.Equal(t, (*windows.SID)(unsafe.Pointer(&entry.SidStart)).String(), user.User.Sid.String())
}
