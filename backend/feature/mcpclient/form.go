package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

const (
	maxFields, maxChoices = 50, 200
	// enough is offered once only optional fields are left.
	enough = "That is all"
)

// field is one value that a server asks for.
type field struct {
	Type, Title, Description, Format string
	Default                          any
	Minimum, Maximum                 *float64
	MinLength, MaxLength             *int
	MinItems, MaxItems               *int
	Enum, EnumNames                  []string
	OneOf, AnyOf                     []struct{ Const, Title string }
	Items                            *field
}

// fill asks for a form's fields one by one, the required ones first, and shows several answers together before they go.
func (c *caller) fill(ctx context.Context, words string, schema any) (map[string]any, error) {
	var form struct {
		Properties map[string]field
		Required   []string
	}
	if encoded, _ := json.Marshal(schema); json.Unmarshal(encoded, &form) != nil || len(form.Properties) > maxFields {
		return nil, errUnanswered
	}
	place := func(name string) uint { return uint(slices.Index(form.Required, name)) } // An optional one sorts last.
	names := slices.Sorted(maps.Keys(form.Properties))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(place(a), place(b)) })

	content, given := map[string]any{}, []string{}
	for i, name := range names {
		f, required := form.Properties[name], slices.Contains(form.Required, name)
		label := safetext.Line(cmp.Or(f.Title, name), 100)
		question := agent.Question{Kind: agent.Inquiry, Text: words + "\n\n" + f.describe(label, required, i, len(names)), Options: f.options()}
		if !required && i < len(names)-1 {
			question.Options = append(question.Options, enough)
		}
		typed, value, err := c.askFor(ctx, question, f)
		if errors.Is(err, errDeclined) && !required && len(names) > 1 {
			continue
		} else if err != nil {
			return nil, err
		} else if value == nil {
			break
		}
		content[name], given = value, append(given, label+": "+typed)
	}
	if len(names) == 1 {
		return content, nil
	}
	for _, name := range names {
		if f := form.Properties[name]; content[name] == nil && f.Default != nil { // The SDK sends these too.
			content[name], given = f.Default, append(given, safetext.Line(fmt.Sprintf("%s: %s (its default)", cmp.Or(f.Title, name), plainly(f.Default)), 200))
		}
	}
	if len(names) > 0 {
		words += "\n\nSend these answers?"
	}
	_, err := c.ask(ctx, agent.Question{Kind: agent.Confirmation, Text: words, Subject: strings.Join(given, "\n")})
	return content, err
}

// askFor asks until the answer fits. The value is nil when the person has had enough.
func (c *caller) askFor(ctx context.Context, question agent.Question, f field) (typed string, value any, err error) {
	for text := question.Text; ; {
		if typed, err = c.ask(ctx, question); err != nil || (typed == enough && slices.Contains(question.Options[len(f.options()):], enough)) {
			return "", nil, err
		}
		if value, fits := f.read(typed); fits {
			return typed, value, nil
		}
		question.Text = fmt.Sprintf("%s\n\n%s does not fit. It takes %s.", text, safetext.Quoted(typed, 60), cmp.Or(f.expects(), "one of the choices"))
	}
}

func (f field) describe(label string, required bool, index, count int) string {
	var notes []string
	if count > 1 {
		notes = append(notes, fmt.Sprintf("%d of %d", index+1, count))
	}
	if expected := f.expects(); expected != "" {
		notes = append(notes, expected)
	}
	if !required {
		notes = append(notes, "optional")
	}
	if notes != nil {
		label += " (" + strings.Join(notes, "; ") + ")"
	}
	return label + "\n" + safetext.Line(f.Description, 500)
}

// choices gives the values that a field is limited to, and what people are shown for each.
func (f field) choices() (values, labels []string) {
	if f.Items != nil {
		f = *f.Items
	}
	values, labels = slices.Clone(f.Enum), slices.Clone(f.Enum)
	copy(labels, f.EnumNames)
	for _, each := range slices.Concat(f.OneOf, f.AnyOf) {
		values, labels = append(values, each.Const), append(labels, cmp.Or(each.Title, each.Const))
	}
	return values, lists.Map(labels, func(label string) string { return safetext.Line(label, 100) })
}

func (f field) options() []string {
	_, labels := f.choices()
	switch {
	case f.Type == "boolean":
		return []string{"Yes", "No"}
	case len(labels) == 0 && f.Default != nil && f.Default != "":
		return []string{safetext.Line(plainly(f.Default), 200)}
	}
	return labels[:min(len(labels), maxChoices)]
}

// expects says what a field takes, where its options do not.
func (f field) expects() string {
	switch f.Type {
	case "integer":
		return "a whole number" + between(f.Minimum, f.Maximum)
	case "number":
		return "a number" + between(f.Minimum, f.Maximum)
	case "array":
		return "a list of the choices, with commas between" + between(f.MinItems, f.MaxItems)
	}
	if f.MinLength != nil || f.MaxLength != nil {
		return "text, in characters" + between(f.MinLength, f.MaxLength)
	}
	return map[string]string{"email": "a mail address", "uri": "an address such as https://example.com", "date": "a date such as 2030-01-31",
		"date-time": "a time such as 2030-01-31T09:00:00Z"}[f.Format]
}

// plainly writes a value as a person would type it: a million is not 1e+06.
func plainly(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func between[N int | float64](least, most *N) (text string) {
	if least != nil {
		text += ", at least " + plainly(*least)
	}
	if most != nil {
		text += ", at most " + plainly(*most)
	}
	return text
}

func within[N int | float64](value N, least, most *N) bool {
	return (least == nil || value >= *least) && (most == nil || value <= *most)
}

// read turns what was typed into the field's value.
func (f field) read(typed string) (value any, fits bool) {
	values, labels := f.choices()
	choose := func(typed string) (string, bool) {
		typed = strings.TrimSpace(typed)
		for _, at := range []int{slices.Index(labels, typed), slices.Index(values, typed), slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, typed) })} {
			if at >= 0 {
				return values[at], true
			}
		}
		return typed, len(values) == 0
	}
	switch f.Type {
	case "boolean":
		value, fits = map[string]bool{"yes": true, "y": true, "true": true, "no": false, "n": false, "false": false}[strings.ToLower(typed)]
		return value, fits
	case "integer":
		number, err := strconv.ParseInt(typed, 10, 64)
		return number, err == nil && within(float64(number), f.Minimum, f.Maximum)
	case "number":
		number, err := strconv.ParseFloat(typed, 64)
		return number, err == nil && json.Valid(fmt.Append(nil, number)) && within(number, f.Minimum, f.Maximum) // NaN is no JSON.
	case "array":
		items, chosen := strings.Split(typed, ","), []any{}
		if slices.Contains(labels, typed) {
			items = []string{typed}
		}
		for _, item := range items {
			if item, fits = choose(item); !fits {
				return nil, false
			}
			chosen = append(chosen, item)
		}
		return chosen, within(len(chosen), f.MinItems, f.MaxItems)
	}
	typed, fits = choose(typed)
	return typed, fits && within(utf8.RuneCountInString(typed), f.MinLength, f.MaxLength) && hasFormat(typed, f.Format)
}

func hasFormat(text, format string) bool {
	var err error
	switch format {
	case "email":
		_, err = mail.ParseAddress(text)
	case "uri":
		_, err = url.ParseRequestURI(text)
	case "date":
		_, err = time.Parse(time.DateOnly, text)
	case "date-time":
		_, err = time.Parse(time.RFC3339, text)
	}
	return err == nil
}
