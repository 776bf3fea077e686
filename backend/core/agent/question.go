package agent

import (
	"cmp"
	"time"
)

// QuestionKind is what a person is asked for.
type QuestionKind string

// The kinds of question.
const (
	// Confirmation is a yes or no to the call itself. A no is the call's result, and it does not run.
	Confirmation QuestionKind = "confirm"
	// Inquiry asks for words, or for one of some options.
	Inquiry QuestionKind = "question"
	// Authorisation asks a person to approve, do or supply something on a phone.
	Authorisation QuestionKind = "auth"
)

// Question is something that only a person may decide: no mode and no flag answers it.
// It is asked before its call begins, so after a crash it is asked again.
type Question struct {
	Kind QuestionKind `json:"kind"`
	Text string       `json:"text"`
	// From names who asks in the middle of a call, when that is not the agent, as in "The MCP server notes".
	// Such a question ends with its call, and is not asked again after a crash.
	From string `json:"from,omitempty"`
	// Subject is the exact words that a Confirmation is about.
	Subject string   `json:"subject,omitempty"`
	Options []string `json:"options,omitempty"`
	// Hidden marks an Inquiry whose answer is a Secret, and is not shown as it is typed.
	Hidden bool `json:"hidden,omitempty"`
	// Capability is what an Authorisation is about, such as "2fa".
	Capability string `json:"capability,omitempty"`
	// Phone is the serial of the phone that it concerns, and Picture a JPEG of that phone's screen.
	Phone   string `json:"phone,omitempty"`
	Picture []byte `json:"picture,omitempty" ts_type:"string"`
	// Always names what a lasting yes would allow. It is "" when a yes holds for this call alone.
	Always string `json:"always,omitempty"`
	// Timeout is how long the question stands; 0 is for ever.
	Timeout time.Duration `json:"-"`
}

// Asker is From, or else the agent.
func (q Question) Asker() string { return cmp.Or(q.From, "The agent") }

// Answer is what came of a question.
type Answer struct {
	// Refusal says why the answer is no, or why there is none. It is "" for a yes.
	Refusal string
	// Denied is true when a person said no, and false when nobody answered.
	Denied bool
	// Advice follows Refusal for the model.
	Advice string
	Text   string
	// By is the person who answered a question that has a From.
	By string
	// Secret must reach nothing but the phone's field, or whoever asked a Hidden question.
	Secret string
	// File is a path on this computer.
	File     string
	Location *Location
}

// Location is a place on Earth, in degrees.
type Location struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}
