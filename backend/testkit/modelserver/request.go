package modelserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // to measure pictures
	_ "image/png"  // to measure pictures
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Request is a chat request in a shape that is the same for every API.
type Request struct {
	// Model is the provider's own id.
	Model  string
	System string
	// Tools holds the names of the tools on offer.
	Tools    []string
	Messages []Message
	// Forced is true when the model must call a tool.
	Forced bool
	// Rejected is the rule that the request broke, or "".
	Rejected string

	Raw    []byte
	Path   string
	Header http.Header
}

// Message is one entry of a request's history.
type Message struct {
	// Role is "user", "assistant" or "tool". Each result is a message of its own, whatever the API.
	Role  string
	Text  string
	Calls []ToolCall
	// CallID is the call that a tool message answers.
	CallID string
	Images int
	// Thinking is true when the message brought back thinking that this model had produced.
	Thinking bool
}

// Last returns the last message.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Field returns the value at a dotted path of the body, such as "options.num_ctx", or "".
func (r Request) Field(path string) string { return r.get(path).String() }

func (r Request) get(path string) gjson.Result { return gjson.GetBytes(r.Raw, path) }

// each lists an array of the body.
func (r Request) each(path string) []gjson.Result { return r.get(path).Array() }

// turn returns the assistant messages since the last user message that did not come with results.
func (r Request) turn() []Message {
	var turn []Message
	for i, m := range r.Messages {
		switch {
		case m.Role == "user" && i > 0 && r.Messages[i-1].Role != "tool":
			turn = nil
		case m.Role == "assistant":
			turn = append(turn, m)
		}
	}
	return turn
}

func (m *Message) addText(text string) {
	if m.Text != "" && text != "" {
		m.Text += "\n"
	}
	m.Text += text
}

// addImage takes base64 data or a data URL.
func (m *Message) addImage(encoded string) error {
	const maxSide = 2000 // Anthropic's limit for a request with many pictures, and the strictest
	m.Images++
	data, err := base64.StdEncoding.DecodeString(encoded[strings.LastIndex(encoded, ",")+1:])
	if err != nil || len(data) == 0 {
		return errors.New("a picture is not valid base64 data")
	}
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && max(size.Width, size.Height) > maxSide {
		return fmt.Errorf("image dimensions exceed max allowed size: %d pixels", maxSide)
	}
	return nil
}

// sign stands in for a provider's signature: it holds for one model and one text.
func sign(model, thinking string) string {
	sum := sha256.Sum256([]byte(model + "\x00" + thinking))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// checkHistory enforces what every provider wants: each call is answered at once and exactly once,
// no result lacks its call, and the model has the next word.
func (r Request) checkHistory(idPattern string) error {
	validID := regexp.MustCompile(idPattern)
	var open []string
	seen := map[string]bool{}
	for i, m := range r.Messages {
		if m.Role == "tool" {
			index := slices.Index(open, m.CallID)
			if index < 0 {
				return fmt.Errorf("messages.%d: the result for %q has no call in the message before", i, m.CallID)
			}
			open = slices.Delete(open, index, index+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			if !validID.MatchString(call.ID) || seen[call.ID] {
				return fmt.Errorf("messages.%d: the call id %q must be unique and match %s", i, call.ID, idPattern)
			}
			if !gjson.Valid(call.Arguments) || !gjson.Parse(call.Arguments).IsObject() {
				return fmt.Errorf("messages.%d: a call's arguments must be a JSON object", i)
			}
			seen[call.ID] = true
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %v have no results immediately after", open)
	}
	if role := r.Last().Role; role != "user" && role != "tool" {
		return errors.New("the conversation must end with a user message or a result")
	}
	return nil
}

// problems gathers the rules that a request breaks while it is decoded.
type problems struct{ first error }

func (p *problems) add(err error) {
	if p.first == nil {
		p.first = err
	}
}

func (p *problems) when(broken bool, text string) {
	if broken {
		p.add(errors.New(text))
	}
}
