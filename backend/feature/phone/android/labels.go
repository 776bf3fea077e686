package android

import (
	"context"
	"regexp"
	"strings"
	"time"

	"sidepocket/backend/base/safetext"
)

const (
	labelsLimit  = 15 * time.Second
	longestLabel = 40
)

// listedApp is a row of scrcpy's list. A long label puts the package on the next line.
var listedApp = regexp.MustCompile(`(?m)^ [*-] (.+?)\s{2,}\[?([A-Za-z]\w*(?:\.\w+)+)\]?$`)

// Labels reads what the launcher calls each app, by package. None of Android's own commands tells, but the server of
// scrcpy 3.0 and later does. asked is false when there is no server, or the task ended first.
func (p *Phone) Labels(ctx context.Context) (labels map[string]string, asked bool) {
	jar := findScrcpy(p.adb.Getenv)
	if jar == "" {
		return nil, false
	}
	version, remove, err := p.pushScrcpy(ctx, jar)
	defer remove()
	// An older server would ignore the option, and wait for a client.
	if err != nil || strings.HasPrefix(version, "2.") {
		return nil, ctx.Err() == nil
	}
	output, _ := p.Shell(ctx, scrcpyCommand+version+" list_apps=true cleanup=false", labelsLimit) // A failure lists nothing.
	labels = map[string]string{}
	for _, row := range listedApp.FindAllStringSubmatch(string(output.Stdout), -1) {
		labels[row[2]] = safetext.Line(row[1], longestLabel)
	}
	return labels, ctx.Err() == nil
}
