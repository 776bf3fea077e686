package extension

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

const mostFields, mostChoices = 6, 12

// asking is what host.ask was given.
type asking struct {
	ConversationID int64
	Title, Text    string
	Fields         []askField
}

type askField struct {
	Name, Label             string
	Secret, Multiple, Other bool
	Choices                 []askChoice
}

type askChoice struct{ Label, Description string }

// ask puts one question for each field, so that every front can carry it. What is typed goes to the module alone.
func (v *version) ask(ctx context.Context, in asking) (any, error) {
	if strings.TrimSpace(in.Title) == "" || len(in.Fields) > mostFields || slices.ContainsFunc(in.Fields, func(f askField) bool { return f.Name == "" || len(f.Choices) > mostChoices }) {
		return nil, fault.New(fault.Invalid, "A question has a title, and up to %d fields with a name and up to %d choices.", mostFields, mostChoices)
	}
	session, err := v.workIn(ctx, in.ConversationID)
	if err != nil {
		return nil, err
	}
	defer v.scopes.wait()()
	hide := v.service.Hidden(session).Mask
	title, text := safetext.Line(hide(in.Title), 200), safetext.Middle(hide(in.Text), 8000)
	var answer agent.Answer
	put := func(question agent.Question) (goesOn bool) {
		question.From, question.Text = "The extension "+v.name, hide(question.Text)
		var admission agent.Admission
		admission, err = v.service.Gate.Admit(ctx, session, v.callNamed(object{}), agent.Effect{Kind: agent.Harmless, Question: &question}, func() {})
		answer = admission.Answer
		answer.Refusal = cmp.Or(answer.Refusal, admission.Refusal)
		return err == nil && answer.Refusal == ""
	}
	values := map[string]string{}
	answered := len(in.Fields) > 0 || put(agent.Question{Kind: agent.Confirmation, Text: title, Subject: text})
	for _, f := range in.Fields {
		for fits, remark := false, ""; answered && !fits; remark = "That is none of the choices." {
			if answered = put(f.question(title, text, remark)); answered {
				values[f.Name], fits = f.read(cmp.Or(answer.Secret, answer.Text))
			}
		}
	}
	by, _ := v.service.People.Get(ctx, answer.By) // It is nobody when no front could ask.
	if !answered {
		return object{"answered": false, "by": cmp.Or(by.Name, "Sidepocket")}, err
	}
	return object{"answered": true, "by": by.Name, "values": values}, nil
}

func (f askField) labels() []string {
	return lists.Map(f.Choices, func(choice askChoice) string { return choice.Label })
}

func (f askField) question(title, text, remark string) agent.Question {
	lines := []string{title, text, remark, safetext.Line(cmp.Or(f.Label, f.Name), 300)}
	for _, choice := range f.Choices {
		if choice.Description != "" {
			lines = append(lines, safetext.Line(choice.Label+": "+choice.Description, 240))
		}
	}
	if f.Multiple {
		lines = append(lines, "For several, type them with commas between.")
	}
	words := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	return agent.Question{Kind: agent.Inquiry, Text: words, Options: f.labels(), Hidden: f.Secret && len(f.Choices) == 0}
}

// read gives the field's value: what was typed, or the labels chosen, a line each.
func (f askField) read(typed string) (value string, fits bool) {
	labels, picks := f.labels(), []string{typed}
	if f.Multiple && !slices.Contains(labels, typed) {
		picks = strings.Split(typed, ",")
	}
	for i, pick := range picks {
		index := slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, strings.TrimSpace(pick)) })
		if index < 0 {
			return typed, f.Other || len(labels) == 0
		}
		picks[i] = labels[index]
	}
	return strings.Join(picks, "\n"), true
}
