// Package onboarding gets to know a person: led by a model, or by a template's three questions when the model fails.
// It also reads the plain phrasings that change a profile later.
package onboarding

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/assistant/helper"
	"sidepocket/backend/feature/workspace"
)

// The template's keys for the three fields that are needed.
const addressKey, nameKey, personaKey = "address", "name", "persona"

const (
	skippedMark = ".openpocket/onboarding-skipped"
	// maxTurns is how long a model may lead before the template takes over, so that onboarding always ends.
	maxTurns, maxStalls = 8, 2
	guideBytes          = 8000
)

//go:embed conductor.md
var conductorPrompt string

// Due reports whether the next message belongs to onboarding, which happens once: a field that is cleared later stays empty.
func Due(space workspace.Space) bool { return !space.Introduced() && !space.Has(skippedMark) }

// Skip ends onboarding for good.
func Skip(space workspace.Space) error {
	if err := space.Write(skippedMark, ""); err != nil {
		return err
	}
	return space.RetireBootstrap()
}

// State is what a turn leaves for the next. It is stored with the reply.
type State struct {
	// Draft is what is known and not yet written.
	Draft workspace.Profile `json:"draft,omitzero"`
	// Asked is the template's question that the reply ends with, or "".
	Asked string `json:"asked,omitempty"`
	// Awaited is what the model's own question asks for, by which the answer is read should the model fail.
	Awaited string `json:"awaited,omitempty"`
	Turns   int    `json:"turns"`
	// Stalls counts the latest answers from which nothing was learned.
	Stalls int `json:"stalls,omitempty"`
}

// Turn is one exchange of onboarding.
type Turn struct {
	Space    workspace.Space
	Template Template
	Ask      func(context.Context, helper.Question) (helper.Object, error)
	Before   State
	// Recent is the latest turns, with Text as the last. Said is all that the person wrote in them.
	// Text is "" when the Assistant speaks first.
	Recent, Said, Text string
}

// Take gives the reply, and writes what was learned. Taking a turn twice changes nothing more than taking it once.
func (t Turn) Take(ctx context.Context) (reply string, after State, err error) {
	if t.Template.says("skipWords", t.Text) {
		return t.Template.Confirmation("skipped", t.Space.Profile()), after, Skip(t.Space)
	}
	known := t.Space.Profile().With(t.Before.Draft)
	var answer helper.Object
	if t.Before.Turns < maxTurns {
		answer, _ = t.Ask(ctx, t.question(known)) // Whatever failed, the template goes on.
	}
	if err := context.Cause(ctx); err != nil {
		return "", after, err
	}
	if reply = answer.Text("reply"); reply == "" {
		t.Before.Asked = cmp.Or(t.Before.Asked, t.Before.Awaited)
	}
	learned := t.learn(answer, known)
	after = State{Draft: t.Before.Draft.With(learned), Turns: t.Before.Turns + 1}
	if t.Text != "" && known.With(learned) == known {
		after.Stalls = t.Before.Stalls + 1
	}
	// Small models say the same again, chat on and never ask, or miss the answer to the template's question.
	missed := slices.Contains(missing(known.With(Patch(answer.Object("profile"), t.Said))), t.Before.Asked) && after.Stalls == 0
	if missed || after.Stalls > maxStalls || strings.Contains(t.Recent+"\n", ": "+safetext.Line(reply, 400)+"\n") {
		reply = ""
	}
	known = known.With(learned)
	if reply == "" || answer.Is("writeProfile") || known.Complete() {
		if err := t.Space.UpdateProfile(after.Draft); err != nil {
			return "", after, err
		}
		after.Draft = workspace.Profile{}
	}
	if known.Complete() {
		// A model that has not noticed would leave a question hanging.
		if reply == "" || (!answer.Is("onboardingComplete") && strings.ContainsAny(reply, "?？")) {
			reply = t.Template.Confirmation("complete", known)
		}
		return reply, after, t.Space.RetireBootstrap()
	}
	// A model that thinks it is done asks nothing more.
	if reply == "" || answer.Is("onboardingComplete") {
		if after.Asked = missing(known)[0]; reply == "" && after.Stalls > 0 && t.Before.Asked != "" {
			reply = t.Template.Confirmation("unclear", known)
		}
		reply = strings.TrimSpace(reply + "\n\n" + t.Template.fill(t.Template.text("questions", after.Asked), known))
	} else {
		after.Awaited = askedBy(reply, missing(known))
	}
	return reply, after, nil
}

// learn takes the model's reading of the person's message, and fills its gaps from the plain one.
func (t Turn) learn(answer helper.Object, known workspace.Profile) workspace.Profile {
	if t.Text == "" {
		return workspace.Profile{}
	}
	plain, key := t.Template.PlainChange(t.Text, known)
	if t.Before.Asked != "" {
		plain = t.Template.answer(t.Before.Asked, t.Text)
	} else if key == "" {
		plain, _ = plainChange(t.Text, true)
	}
	patch := Patch(answer.Object("profile"), t.Said)
	// Small models fill every field from the start. What the person has not said counts only when the model closes on it.
	if !answer.Is("onboardingComplete") {
		for _, value := range []*string{&patch.AssistantName, &patch.AssistantPersona} {
			// Asked to choose, a good model says what it chose.
			chosen := known.UserPreferredAddress != "" && strings.Contains(answer.Text("reply"), *value)
			if !chosen && !echoes(*value, t.Said) {
				*value = ""
			}
		}
	}
	// They also take the person's name for their own.
	address := known.With(plain).With(patch).UserPreferredAddress
	if strings.EqualFold(patch.AssistantName, address) || (address == "" && strings.EqualFold(patch.AssistantName, bare(t.Text))) {
		patch.AssistantName = ""
	}
	return plain.With(patch)
}

var keyword = regexp.MustCompile(`\p{Han}|\pL{4}`)

// echoes reports whether a value stands in what was said, or has the start of a word in common with it.
func echoes(value, said string) bool {
	value, said = strings.ToLower(value), strings.ToLower(said)
	return strings.Contains(said, value) || slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		start := keyword.FindString(word)
		return start != "" && strings.Contains(said, start)
	})
}

func missing(profile workspace.Profile) (keys []string) {
	for _, field := range [][2]string{{addressKey, profile.UserPreferredAddress}, {nameKey, profile.AssistantName}, {personaKey, profile.AssistantPersona}} {
		if field[1] == "" {
			keys = append(keys, field[0])
		}
	}
	return keys
}

func (t Turn) question(known workspace.Profile) helper.Question {
	snapshot, _ := json.Marshal(known) // Plain strings.
	guide := func(name string) string {
		return "## " + name + "\n" + safetext.FenceExact("file", safetext.Middle(strings.TrimSpace(t.Space.Guide(name)), guideBytes))
	}
	recent := "Nothing has been said yet. Greet the person, and ask your first question."
	if t.Recent != "" {
		recent = safetext.Fence("turns", t.Recent)
	}
	return helper.Question{
		System: conductorPrompt + "\n" + guide(workspace.Bootstrap) + "\n\n" + guide(workspace.Soul),
		Text:   fmt.Sprintf("Locale: %s\n\nThe profile so far: %s\n\nThe conversation so far:\n%s", t.Template.Locale, snapshot, recent),
		Keys:   []string{"reply", "profile"},
	}
}
