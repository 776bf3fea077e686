package task

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/phone/secret"
)

// maxPieces is the most calls that one password is looked for across.
const maxPieces = 32

var inputText = regexp.MustCompile(`\binput text +['"]*([^\s'"]+)`)

// takesPassword reports whether what is typed now goes into a password field. Where no field is known, the text decides.
func takesPassword(view *screen.View, text string) bool {
	field, focused := view.FocusedField()
	return field.Password || (!focused && view.NoTree != "" && secret.Resembles(text))
}

// entersPassword reports whether the step in progress may put something into a password field.
func (p *policy) entersPassword(call message.Call) bool {
	var typed typeArgs
	switch call.Name {
	case typeTool:
		return json.Unmarshal([]byte(call.Arguments), &typed) == nil && typed.isPassword(p.view)
	case fillTool, openTool, scrollToTool:
		return false
	case tapTool, tapElementTool: // On a PIN pad or the keyboard.
		target := p.move.target
		key := (target != nil && utf8.RuneCountInString(target.Label) == 1) || (target == nil && len(p.move.path) == 1 && p.move.path[0].In(p.view.Keyboard))
		return key && slices.ContainsFunc(p.view.Elements, func(e screen.Element) bool { return e.Password })
	}
	return takesPassword(p.view, "") && (inputText.MatchString(call.Arguments) || keyOf(call.Arguments) == "PASTE")
}

func keyOf(arguments string) android.Key {
	var pressed keyArgs
	_ = json.Unmarshal([]byte(arguments), &pressed) // Another tool's arguments name no key.
	key, _ := android.ParseKey(pressed.Keycode)
	return key
}

// entered lists the texts that a fill or an open puts on the screen.
func (s step) entered() []string {
	var given struct {
		openArgs
		fillArgs
	}
	_ = json.Unmarshal([]byte(s.arguments), &given) // They were checked before it ran.
	texts := []string{given.Target, given.Text}
	for _, field := range given.Fields {
		texts = append(texts, field.Value)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// typedOne is true for the result of typing a password. In a transcript from version 0.1.0, nothing else tells.
func typedOne(m message.Message) bool {
	return m.Result != nil && m.Result.Name == typeTool && strings.HasPrefix(m.Text(), routine.TypedPassword)
}

// Passwords lists what a task's messages call a password, and what it has put into password fields.
// They are read from the transcript each time, so that they are stored nowhere else and no crash forgets them.
// least is the evidence that the wording must give for one that was never typed.
func Passwords(history []message.Message, least secret.Evidence) (found secret.Passwords) {
	var pieces, said, entries []string
	var typed, copied string
	matters := slices.ContainsFunc(history, func(m message.Message) bool {
		return strings.Contains(string(m.Meta), `"password":true`) || typedOne(m)
	})
	for at, m := range history {
		if m.Role == message.User {
			said = append(said, written(m))
			found = append(found, secret.Named(written(m), least)...)
			matters = matters || len(secret.Named(written(m), secret.Possible)) > 0
		}
		if !matters || m.Role != message.Assistant || len(m.Calls()) == 0 {
			continue
		}
		s := readStep(m)
		var given struct{ Text, Command, Script string }
		_ = json.Unmarshal([]byte(s.arguments), &given) // Each tool has one of them at most.
		piece := given.Text
		switch key, shell := keyOf(s.arguments), inputText.FindStringSubmatch(given.Command+given.Script); {
		case s.tool == typeTool:
			typed, entries = piece, append(entries, piece)
		case s.tool == fillTool || s.tool == openTool:
			entries = append(entries, s.entered()...)
		case key == "COPY" || key == "CUT":
			copied = typed
		case key == "PASTE":
			piece = copied
		case shell != nil:
			piece, entries = shell[1], append(entries, shell[1])
		case s.Step != nil && s.Step.Target != nil:
			piece = s.Step.Target.Label
		}
		if !s.Password && !slices.ContainsFunc(history[at+1:min(at+2, len(history))], typedOne) {
			continue
		}
		// Nothing says where one try ends and the next begins, so every run of pieces counts.
		for line := range strings.Lines(piece) {
			pieces = tail(append(pieces, line), maxPieces)
			for i := range pieces {
				found = found.With(strings.Join(pieces[i:], ""))
			}
		}
	}
	for _, text := range said {
		found = append(found, secret.Typed(text, entries)...)
	}
	return found
}
