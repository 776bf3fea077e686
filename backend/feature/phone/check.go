package phone

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"sidepocket/backend/base/doctor"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/feature/phone/android"
)

const keptReports = 20

var reportName = regexp.MustCompile(`^phone-check-[\d-]+\.txt$`)

// checkLimit leaves, of a minute, the time to turn the screen off again.
const checkLimit = 55 * time.Second

// Checkup is what came of trying a phone.
type Checkup struct {
	Findings []doctor.Finding `json:"findings"`
	// Report is the file that holds them, with nothing personal in it.
	Report string `json:"report"`
}

// Check tries each thing that tasks rely on, on a phone that is chosen as for a task. Tasks queue behind it.
func (s *Service) Check(ctx context.Context, serial string) (Checkup, error) {
	serial, err := s.Choose(ctx, serial)
	if err != nil {
		return Checkup{}, err
	}
	turn := s.turnOf(serial)
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	default:
		return Checkup{}, fault.New(fault.Device, "The phone is in use.").Fix("Wait until its task or check has ended, or stop that.")
	}
	limited, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	checkup := Checkup{Findings: s.phone(serial).Examine(limited)}
	if ctx.Err() != nil {
		return Checkup{}, context.Cause(ctx)
	}
	checkup.Report = filepath.Join(s.options.DataDir, "logs", s.options.Clock.Now().Format("phone-check-2006-01-02-150405.txt"))
	report := "Sidepocket's check of a phone, from " + runtime.GOOS + "/" + runtime.GOARCH + "\n\n" + doctor.Table(android.Impersonal(checkup.Findings))
	_ = os.MkdirAll(filepath.Dir(checkup.Report), 0o700) // A failure shows in the next line.
	folder.MakeRoom(filepath.Dir(checkup.Report), ".", reportName, keptReports)
	if err := os.WriteFile(checkup.Report, []byte(report), 0o600); err != nil {
		checkup.Report = ""
		s.options.Notices.Warn(0, "The report of the phone's check was not saved: "+err.Error())
	}
	return checkup, nil
}
