package engine

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"sidepocket/backend/feature/extension/js"
	"sidepocket/backend/feature/extension/usage"
)

// Source is parsed inside an engine too, since text that is nested deeply enough ends the process that parses it.

const longestInspection = 30 * time.Second

type building struct {
	Limits
	Entry    string
	Packages map[string]string
}

// Built is a module that is ready to load.
type Built struct {
	// Files is what was read, also when the build has failed.
	Files   []string
	Usage   usage.Report
	Failure *failure
}

// Build bundles entry with what it imports, and runs none of it.
func (e *Engine) Build(ctx context.Context, entry string, packages map[string]string) (built Built, err error) {
	output, err := e.Enter(ctx, entryBuild, building{e.limits, entry, packages}, nil)
	if err == nil {
		err = json.Unmarshal(output, &built)
	}
	if err != nil {
		return built, err
	}
	return built, built.Failure.err()
}

// Inspect says what a module's code declares and lacks.
func Inspect(ctx context.Context, entry string) usage.Report {
	ctx, cancel := context.WithTimeoutCause(ctx, longestInspection, errors.New("it takes too long to read"))
	defer cancel()
	var built Built
	e, err := Start(Options{Name: "inspection", Limits: Limits{Memory: DefaultMemory}, Env: []string{}, OnFault: func(error) {}})
	if err == nil {
		defer e.Close()
		built, err = e.Build(ctx, entry, nil)
	}
	if built.Usage.Missing == nil {
		return usage.Report{Missing: []string{}, Declares: []usage.Declaration{}, Problem: err.Error()}
	}
	return built.Usage
}

func (m *inside) build(input json.RawMessage) (json.RawMessage, error) {
	var asked building
	err := json.Unmarshal(input, &asked)
	if err != nil {
		return nil, err
	}
	m.limits = asked.Limits
	go watchMemory(m.limits.Memory)
	m.bundle, err = js.Build(asked.Entry, asked.Packages)
	return json.Marshal(Built{Files: m.bundle.Files, Usage: usage.Read(asked.Entry), Failure: failureOf(err)})
}
