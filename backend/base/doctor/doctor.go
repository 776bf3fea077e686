// Package doctor checks what the app depends on, and says how to mend what is missing.
package doctor

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// Finding is the result of one check.
type Finding struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Optional marks a part that only some features need.
	Optional bool `json:"optional"`
	// Detail says what was found, or the cause and the remedy.
	Detail string `json:"detail"`
}

// Check looks at one part. Run describes it, or fails with a remedy.
type Check struct {
	Name     string
	Optional bool
	Run      func(ctx context.Context) (string, error)
}

// Doctor is a list of checks.
type Doctor []Check

// Examine runs the checks side by side, since several may each wait for a time limit.
func (d Doctor) Examine(ctx context.Context) []Finding {
	findings := make([]Finding, len(d))
	var checks sync.WaitGroup
	for i, check := range d {
		checks.Go(func() {
			detail, err := check.Run(ctx)
			if err != nil {
				detail = err.Error()
			}
			findings[i] = Finding{Name: check.Name, OK: err == nil, Optional: check.Optional, Detail: detail}
		})
	}
	checks.Wait()
	return findings
}

// Table writes findings one a line.
func Table(findings []Finding) string {
	width := 0
	for _, finding := range findings {
		width = max(width, len(finding.Name))
	}
	var table strings.Builder
	for _, finding := range findings {
		mark := "ok"
		if !finding.OK && finding.Optional {
			mark = "note"
		} else if !finding.OK {
			mark = "FAIL"
		}
		fmt.Fprintf(&table, "%-4s  %-*s  %s\n", mark, width, finding.Name, finding.Detail)
	}
	return table.String()
}
