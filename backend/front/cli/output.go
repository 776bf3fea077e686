package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sidepocket/backend/base/notice"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/front/instance"
)

// result is how a session's work ended. On failure Text is the reason.
type result struct {
	Type    string  `json:"type"`
	OK      bool    `json:"ok"`
	Session int64   `json:"session"`
	Text    string  `json:"text"`
	Cost    float64 `json:"cost"`
	Files   []file  `json:"files,omitempty"`
}

// file is one that a task brought back, with where it is stored.
type file struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// output shows work as it goes. A write fails only when the caller is gone, which its context reports.
type output interface {
	accepted(session int64)
	// alone is false when several sessions stream at once.
	live(update session.Live, alone bool)
	entry(message.Message)
	notice(notice.Notice)
	result(result)
}

// steps describes, one line each, what a message does or what went wrong in it.
func steps(m message.Message) (lines []string) {
	if m.Report != nil && m.Report.Stage == message.Progress {
		lines = append(lines, m.Text())
	}
	if m.Via == message.ViaUntil { // Its second line is the outcome. The rest is for the model.
		_, rest, _ := strings.Cut(m.Text(), "\n")
		outcome, _, _ := strings.Cut(rest, "\n")
		lines = append(lines, outcome)
	}
	for _, call := range m.Calls() {
		line := call.Summary()
		var arguments struct{ Description string }
		if call.Name == "bash" && json.Unmarshal([]byte(call.Arguments), &arguments) == nil && arguments.Description != "" {
			line += fmt.Sprintf("  (%q)", safetext.Line(arguments.Description, 200))
		}
		lines = append(lines, line)
	}
	if m.Result != nil && m.Result.IsError {
		text := strings.TrimSpace(m.Text())
		outcome := "failed: " + safetext.Line(text[strings.LastIndexByte(text, '\n')+1:], 200)
		if how := m.CutShort(); how != "" {
			outcome = "was " + strings.ToLower(how) + "."
		}
		lines = append(lines, m.Result.Name+" "+outcome)
	}
	return lines
}

// delay describes what a run has begun to wait for, or is "".
func delay(update session.Live) string {
	switch {
	case update.Text != "" || update.Thinking != "" || update.Output != "":
		return ""
	case update.RetryReason != "":
		return update.RetryReason + " Trying again."
	}
	return update.Status
}

// jsonOutput prints one object a line.
type jsonOutput struct{ w io.Writer }

func (o jsonOutput) accepted(id int64) {
	_ = printJSON(o.w, map[string]any{"type": "accepted", "session": id})
}

func (o jsonOutput) progress(text string) {
	_ = printJSON(o.w, map[string]any{"type": "progress", "message": text})
}

func (o jsonOutput) live(update session.Live, _ bool) {
	if text := delay(update); text != "" {
		o.progress(text)
	}
}

func (o jsonOutput) entry(m message.Message) {
	for _, line := range steps(m) {
		o.progress(line)
	}
}

func (o jsonOutput) notice(n notice.Notice) {
	_ = printJSON(o.w, map[string]any{"type": "notice", "level": n.Level, "message": n.Message})
}

func (o jsonOutput) result(r result) {
	r.Type = "result"
	_ = printJSON(o.w, r)
}

// textOutput puts the answer on standard output, streamed if that is a terminal, and all else on standard error.
type textOutput struct {
	caller *instance.Caller
	// streaming is true in the middle of a streamed answer; shown is the last one that was streamed whole.
	streaming bool
	shown     string
}

func (o *textOutput) accepted(int64) {}

func (o *textOutput) aside(text string) {
	o.endStream()
	fmt.Fprintln(o.caller.Stderr, "· "+safetext.Printable(text))
}

func (o *textOutput) endStream() {
	if o.streaming {
		fmt.Fprintln(o.caller.Stdout)
		o.streaming = false
	}
}

func (o *textOutput) live(update session.Live, alone bool) {
	if text := delay(update); text != "" {
		o.aside(text)
	}
	if update.Text != "" && alone && o.caller.OutputIsTerminal {
		o.streaming = true
		fmt.Fprint(o.caller.Stdout, safetext.Printable(update.Text))
	}
}

func (o *textOutput) entry(m message.Message) {
	if o.streaming {
		o.shown = m.Text()
	}
	o.endStream()
	for _, line := range steps(m) {
		o.aside(line)
	}
}

func (o *textOutput) notice(n notice.Notice) {
	if !n.Quiet {
		o.aside(n.Message)
	}
}

func (o *textOutput) result(r result) {
	o.endStream()
	for _, each := range r.Files {
		o.aside(each.Name + " is stored as " + each.Path)
	}
	if !r.OK || r.Text == o.shown {
		return
	}
	if o.caller.OutputIsTerminal {
		r.Text = safetext.Printable(r.Text)
	}
	fmt.Fprintln(o.caller.Stdout, strings.TrimRight(r.Text, "\n"))
}
