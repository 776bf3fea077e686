package guard

import (
	"math"
	"os"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
)

const maxAnswerBytes = 20_000

// denial words a person's no for the model. question is nil for an ordinary approval.
func denial(question *agent.Question, note string) agent.Answer {
	verb, advice := "denied it", "Do not try to get the same effect another way; ask them what they would prefer."
	switch {
	case question == nil || question.Kind == agent.Confirmation:
	case question.Kind == agent.Inquiry:
		verb, advice = "chose not to answer", ""
	default:
		verb, advice = "rejected it", ""
	}
	if note == "" {
		return agent.Answer{Denied: true, Refusal: "the person " + verb + ".", Advice: advice}
	}
	return agent.Answer{Denied: true, Refusal: "the person " + verb + ", and said: " + note}
}

// supplied checks what came with a yes, while the person can still correct it.
func supplied(question *agent.Question, answer Answer) (agent.Answer, error) {
	switch place := answer.Location; {
	case question == nil || question.Kind == agent.Confirmation:
		return agent.Answer{}, nil
	case len(answer.Text)+len(answer.Secret) > maxAnswerBytes:
		return agent.Answer{}, fault.New(fault.Invalid, "The answer is longer than %d KB.", maxAnswerBytes/1000).Fix("Shorten it.")
	case question.Hidden && answer.Secret != "":
		return agent.Answer{Secret: answer.Secret}, nil
	case question.Kind == agent.Inquiry && strings.TrimSpace(answer.Text) == "":
		return agent.Answer{}, fault.New(fault.Invalid, "The answer is empty.").Fix("Type one, or skip the question.")
	case question.Kind == agent.Inquiry:
		return agent.Answer{Text: strings.TrimSpace(answer.Text)}, nil
	case answer.Secret != "":
		return agent.Answer{Secret: answer.Secret}, nil
	case answer.Upload != "":
		return agent.Answer{File: answer.Upload}, nil
	case answer.File != "":
		path := folder.Resolve("", answer.File)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return agent.Answer{}, fault.New(fault.NotFound, "There is no file %s.", answer.File).Fix("Choose a file on this computer.")
		}
		return agent.Answer{File: path}, nil
	case place != nil && (!(math.Abs(place.Latitude) <= 90) || !(math.Abs(place.Longitude) <= 180)):
		return agent.Answer{}, fault.New(fault.Invalid, "That is no place on Earth.").Fix("Give a latitude up to 90 and a longitude up to 180, as in 48.86, 2.35.")
	}
	return agent.Answer{Location: answer.Location}, nil
}
