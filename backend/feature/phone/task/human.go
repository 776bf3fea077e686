package task

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/secret"
)

const (
	capabilities = "camera, photos, qr, microphone, voice, nfc, sms, 2fa, location, biometric, notification, contacts, " +
		"calendar, files, oauth, payment, permission, unknown"
	defaultTimeout, longestTimeout = 5 * time.Minute, 24 * time.Hour
	maxQuestion                    = 1000

	// unlock is the capability of the app's own request at a lock screen.
	unlock = "unlock"

	// This begins the results that the record looks for.
	notAuthorised = "Not authorised: "
)

type authArgs struct {
	Capability  string `json:"capability"`
	Instruction string `json:"instruction" jsonschema:"What the person should do or supply"`
	TimeoutSec  int    `json:"timeoutSec,omitempty"`
}

func (a authArgs) wantsCode() bool {
	return slices.Contains([]string{"sms", "2fa", "oauth"}, strings.ToLower(strings.TrimSpace(a.Capability))) || secret.Mentioned(a.Instruction)
}

// StoppedAtCode reports whether the last thing that a task did was to ask for a code, in vain.
func StoppedAtCode(history []message.Message) bool {
	task := readRecord(history)
	if len(task.steps) == 0 {
		return false
	}
	var request authArgs
	last := task.steps[len(task.steps)-1]
	return last.tool == authTool && (last.result == "" || last.failed) && json.Unmarshal([]byte(last.arguments), &request) == nil && (request.wantsCode() || last.Locked)
}

func prepareAuth(ctx context.Context, call agent.Invocation, args authArgs) (agent.Action, error) {
	p, ok := call.Policy.(*policy)
	question := &agent.Question{
		Kind: agent.Authorisation, Text: safetext.Line(args.Instruction, maxQuestion), Capability: strings.ToLower(strings.TrimSpace(args.Capability)),
		Timeout: milliseconds(min(args.TimeoutSec, int(longestTimeout.Seconds()))*1000, defaultTimeout, longestTimeout),
	}
	if !ok || question.Text == "" {
		return agent.Action{}, errors.New("the instruction is empty")
	}
	if !slices.Contains(strings.Split(capabilities, ", "), question.Capability) {
		question.Capability = "unknown"
	}
	// What the request was about is read from the transcript: after a restart, the screen may be another.
	var asked step
	steps := readRecord(call.History).steps
	if len(steps) > 0 {
		asked = steps[len(steps)-1]
	}
	if asked.Locked {
		question.Capability = unlock
	}
	if p.view == nil {
		if err := p.observe(ctx); err != nil {
			return agent.Action{}, err
		}
	}
	// What they type on the phone themselves is as secret as what they could have supplied.
	if asked.tool != "" && asked.By != byApp {
		if err := p.Secrets.Expect(p.setup.Session.Phone, p.view, args.wantsCode(), question.Timeout); err != nil {
			return agent.Action{}, err
		}
	}
	question.Phone, question.Picture = p.setup.Session.Phone, p.picture
	var answer agent.Answer
	return agent.Action{
		Effect: agent.Effect{Kind: agent.Gesture, Question: question},
		Hear:   func(given agent.Admission) { answer = given.Answer },
		Run: func(ctx context.Context) (agent.Result, error) {
			if answer.Refusal != "" {
				pressed := ""
				if asked.By == byApp && !asked.Locked {
					pressed = p.turnDown(ctx, args.Instruction, answer.Denied)
				}
				if pressed != "" && len(steps) == 1 { // The dialog was there before this task, which may not need it.
					return agent.Textf("The person rejected the permission.%s", pressed), nil
				}
				return agent.Errorf("%s%s%s", notAuthorised, answer.Refusal, pressed), nil
			}
			done, err := p.deliver(ctx, asked, args.Instruction, answer)
			return resultOf(ctx, done, err)
		},
	}, nil
}
