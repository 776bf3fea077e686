// Package message is the provider-neutral transcript. Its JSON form is what the database stores.
package message

import (
	"encoding/json"
	"strings"
)

// Role says who wrote a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	// Tool messages hold the one result of one call.
	Tool Role = "tool"
	// Note messages are for people (a stop, a failure). A model reads only those that report an outcome or an Undo.
	Note Role = "note"
	// Summary messages stand in for the turns before them. A policy gives them to the model as User messages.
	Summary Role = "summary"
)

// Kind says what a part holds.
type Kind string

// The kinds of part.
const (
	KindText     Kind = "text"
	KindThinking Kind = "thinking"
	KindImage    Kind = "image"
	KindCall     Kind = "call"
)

// Message is one entry of a transcript.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts"`
	// Sender is who posted a User message.
	Sender string `json:"sender,omitempty"`
	// Front names where they wrote it, when that was neither the window nor a terminal.
	Front string `json:"front,omitempty"`
	// Via names what posted it in their name, when they did not type it just then.
	Via string `json:"via,omitempty"`
	// Report is set on a Note that tells of another session's work, and on the User message that is a subagent's report.
	Report *Report `json:"report,omitempty"`
	// Model is the provider/modelId that wrote an Assistant message. Opaque data goes back to that model alone.
	Model string `json:"model,omitempty"`
	// Result is set on a Tool message.
	Result *Result `json:"result,omitempty"`
	// Fault is the fault kind of a Note that reports a failure.
	Fault string `json:"fault,omitempty"`
	// Keep is how many messages just before a Summary it does not replace.
	Keep int `json:"keep,omitempty"`
	// Seen lists the files whose content a model learns from this message.
	Seen []Seen `json:"seen,omitempty"`
	// Meta belongs to the policy that wrote the message.
	Meta json.RawMessage `json:"meta,omitempty" ts_type:"unknown"`
}

// Seen is one version of a file, or some lines of it.
type Seen struct {
	Path     string `json:"path"`
	Hash     string `json:"hash"`
	Encoding string `json:"encoding,omitempty"`
	// After is how many lines were skipped. Until is the last line shown, or 0 for the file's end.
	// They are equal for a line whose middle was cut out.
	After int `json:"after,omitempty"`
	Until int `json:"until,omitempty"`
}

// The values of Via.
const (
	ViaSchedule = "schedule"
	// ViaHeartbeat is the periodic check, which ends in silence when it has nothing to say.
	ViaHeartbeat = "heartbeat"
	// ViaAgent is the Assistant.
	ViaAgent = "agent"
	// ViaParent is a subagent's parent, and ViaReport that subagent.
	ViaParent = "parent"
	ViaReport = "report"
	ViaLink   = "link"
	// ViaWatch is news from GitHub, which is outside text.
	ViaWatch = "watch"
	// ViaUntil is a failed check of /until. Nobody is its sender.
	ViaUntil = "until"
	// ViaHook is an extension that sends a run on, and ViaMCP an agent outside the app.
	ViaHook = "hook"
	ViaMCP  = "mcp"
	// ViaUndo is on a Note that tells the model alone of an Undo or a Redo.
	ViaUndo = "undo"
)

// Origin is the heading of a User message that no person typed just then, or "".
func (m Message) Origin() string {
	return map[string]string{
		ViaSchedule: "From a schedule", ViaHeartbeat: "From the heartbeat", ViaAgent: "From the Assistant",
		ViaParent: "From the agent that started it", ViaReport: "From a subagent", ViaLink: "From a linked session",
		ViaWatch: "From a GitHub watch", ViaUntil: "From the check of /until", ViaHook: "From an extension", ViaMCP: "From another agent, over MCP",
	}[m.Via]
}

// Report says whose work a Note tells of. The Note's text comes from that work, so it is outside text.
type Report struct {
	Session  int64  `json:"session"`
	Title    string `json:"title"`
	Stage    Stage  `json:"stage"`
	Subagent bool   `json:"subagent,omitempty"`
	// Reason is why the work failed, in its own words, when the Note's text is a narrator's.
	Reason string    `json:"reason,omitempty"`
	Files  []Brought `json:"files,omitempty"`
}

// Stage is how far reported work has come.
type Stage string

// The stages. All but Progress are outcomes.
const (
	Progress  Stage = "progress"
	Succeeded Stage = "succeeded"
	Failed    Stage = "failed"
	Stopped   Stage = "stopped"
)

// Part is one piece of a message, in the order it was written.
type Part struct {
	Kind  Kind   `json:"kind"`
	Text  string `json:"text,omitempty"`
	Image *Image `json:"image,omitempty"`
	Call  *Call  `json:"call,omitempty"`
	// Source names the file or skill that a text part was attached from. People see the name, not the text.
	Source string `json:"source,omitempty"`
	// File is the whole of what a text part was attached from, when that is not in the folder.
	File *File `json:"file,omitempty"`
	// Opaque is provider data, such as a thinking signature, that must go back untouched.
	Opaque json.RawMessage `json:"opaque,omitempty" ts_type:"unknown"`
}

// File is an attached file. A stored one has ID; one on its way to the store has Data.
type File struct {
	ID   string `json:"id"`
	Data []byte `json:"-"`
}

// Image is a picture. A stored one has File; one on its way to a model or to the store has Data.
type Image struct {
	MIME string `json:"mime"`
	File string `json:"file,omitempty"`
	Data []byte `json:"-"`
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is the text as the model sent it, which may not be valid JSON.
	Arguments string `json:"arguments"`
	// Rejected says why this call must not run. It becomes the call's result.
	Rejected string `json:"rejected,omitempty"`
}

// Result describes how a call ended. Its content is in the message's parts.
type Result struct {
	CallID  string `json:"callId"`
	Name    string `json:"name"`
	IsError bool   `json:"isError,omitempty"`
	// Diff is a unified diff of what the call changed, for people.
	Diff string `json:"diff,omitempty"`
	Card *Card  `json:"card,omitempty"`
}

// Card names something that the window draws in place of words, such as a schedule's confirmation.
type Card struct {
	Kind string `json:"kind"`
	// Subject says which one, in a form that the kind defines.
	Subject string `json:"subject"`
}

// Text makes a text part.
func Text(text string) Part { return Part{Kind: KindText, Text: text} }

// Picture makes an image part from encoded bytes.
func Picture(mime string, data []byte) Part {
	return Part{Kind: KindImage, Image: &Image{MIME: mime, Data: data}}
}

// New makes a message of plain text.
func New(role Role, text string) Message {
	return Message{Role: role, Parts: []Part{Text(text)}}
}

// Text joins what the message's author wrote, without attachments.
func (m Message) Text() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == KindText && part.Text != "" && part.Source == "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Calls lists the message's calls in order.
func (m Message) Calls() []Call {
	var calls []Call
	for _, part := range m.Parts {
		if part.Kind == KindCall {
			calls = append(calls, *part.Call)
		}
	}
	return calls
}

// Unanswered lists the calls of the last Assistant message that have no result yet.
func Unanswered(history []Message) []Call {
	answered := map[string]bool{}
	for i := len(history) - 1; i >= 0; i-- {
		switch history[i].Role {
		case Tool:
			answered[history[i].Result.CallID] = true
		case Assistant:
			var open []Call
			for _, call := range history[i].Calls() {
				if !answered[call.ID] {
					open = append(open, call)
				}
			}
			return open
		}
	}
	return nil
}
