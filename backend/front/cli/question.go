package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/feature/phone/secret"
	"sidepocket/backend/front/instance"
)

// inquire asks for words. A number stands for that option, unless it is an option itself.
func (a *approver) inquire(ctx context.Context, question *agent.Question) (guard.Answer, error) {
	prompt, choices := "\n"+question.Asker()+" asks:\n\n"+indented(question.Text)+"\n\n", "nothing to skip"
	for i, option := range question.Options {
		prompt += fmt.Sprintf("  %d. %s\n", i+1, safetext.Printable(safetext.Line(option, 200)))
		choices = "a number, your own words, or nothing to skip"
	}
	if question.Hidden {
		typed, err := a.read(ctx, instance.Secret, prompt+"Answer (hidden; nothing to skip): ")
		return guard.Answer{Allow: typed != "", Secret: typed}, err
	}
	typed, err := a.read(ctx, instance.Line, prompt+"Answer ("+choices+"): ")
	typed = strings.TrimSpace(typed)
	return guard.Answer{Allow: typed != "", Text: chosen(question.Options, typed)}, err
}

func chosen(options []string, typed string) string {
	answer := typed
	for i, option := range options {
		if option == typed {
			return typed
		}
		if typed == strconv.Itoa(i+1) {
			answer = option
		}
	}
	return answer
}

// authorise takes no note with a no, since a code typed one prompt too early would reach the model as that note.
func (a *approver) authorise(ctx context.Context, approval guard.Approval) (guard.Answer, error) {
	question, within := approval.Effect.Question, ""
	if approval.Deadline != 0 {
		within = ", by " + time.UnixMilli(approval.Deadline).Format(time.TimeOnly)
	}
	typed, err := a.read(ctx, instance.Line, fmt.Sprintf("\nThe agent needs you on the phone (%s%s). It says:\n\n%s\n\n"+
		"Approve? (y = yes or done, n = no, c = give a code or password, f = give a file, l = give an emulator a location) ",
		safetext.Printable(question.Capability), within, indented(question.Text)))
	answer, supplied := guard.Answer{Allow: true}, ""
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "y", "yes":
		return answer, nil
	case "n", "no":
		return guard.Answer{}, nil
	case "c":
		supplied, err = a.read(ctx, instance.Secret, "Code or password (hidden; it goes only to the phone's focused field): ")
		answer.Secret = supplied
	case "f":
		supplied, err = a.read(ctx, instance.Line, "File to copy to the phone's Download folder: ")
		answer.File = folder.Resolve(a.caller.Dir, strings.Trim(supplied, ` '"`)) // A dropped file arrives quoted.
	case "l":
		if supplied, err = a.read(ctx, instance.Line, "Latitude, longitude: "); err == nil {
			answer.Location, err = parseLocation(supplied)
		}
	default:
		if secret.WantedBy(question) { // People just type it.
			supplied, _ = secret.ReadReply(question, typed)
			answer.Secret = supplied
		}
	}
	if err == nil && supplied == "" {
		err = fault.New(fault.Invalid, "Nothing was sent.").Fix("Choose one of the letters first, then give what it asks for.")
	}
	return answer, err
}

func parseLocation(typed string) (*agent.Location, error) {
	if words := strings.Fields(strings.ReplaceAll(typed, ",", " ")); len(words) == 2 {
		latitude, latitudeErr := strconv.ParseFloat(words[0], 64)
		longitude, longitudeErr := strconv.ParseFloat(words[1], 64)
		if latitudeErr == nil && longitudeErr == nil {
			return &agent.Location{Latitude: latitude, Longitude: longitude}, nil
		}
	}
	return nil, fault.New(fault.Invalid, "That is not a location.").Fix("Give a latitude and a longitude, as in 48.86, 2.35.")
}
