package android

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/intent"
)

// intentFlags is NEW_TASK and CLEAR_TOP. Without the second, a page that is still open comes back with its old values.
const intentFlags = "0x14000000"

// Open starts a standard intent.
func (p *Phone) Open(ctx context.Context, wanted intent.Intent) error {
	user, err := p.user(ctx)
	if err != nil {
		return err
	}
	command := fmt.Sprintf("am start --user %s -f %s %s", user, intentFlags, strings.Join(lists.Map(wanted.Words, adb.Quote), " "))
	if !wanted.Begin.IsZero() {
		zone, err := p.zone(ctx)
		if err != nil {
			return err
		}
		instant := func(t time.Time) int64 {
			return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, zone).UnixMilli()
		}
		command += fmt.Sprintf(" --el beginTime %d --el endTime %d", instant(wanted.Begin), instant(wanted.End))
	}
	output, err := p.run(ctx, command)
	switch text := "\n" + output.Text(); {
	case err != nil:
		return err
	case strings.Contains(text, "unable to resolve Intent"):
		return errors.New("no app on this phone opens that. Go there through the app")
	case output.Status != 0 || strings.Contains(text, "\nError") || strings.Contains(text, "\nSecurity exception"): // Older versions exit with 0.
		return fmt.Errorf("the phone would not open it: %s. Go there through the app", said(output))
	}
	return nil
}

// zone is the phone's time zone, which need not be this computer's.
func (p *Phone) zone(ctx context.Context) (*time.Location, error) {
	output, err := p.run(ctx, "getprop persist.sys.timezone")
	if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(output.Text())
	if err != nil || output.Text() == "" {
		return nil, fmt.Errorf("the phone's time zone, %s, is not known. Set the time in the app", said(output))
	}
	return zone, nil
}
