package routine

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hole stands where a value was taken out of a text.
const Hole = "\x00"

var formality = regexp.MustCompile(`^https?://(?:www\.)?|/$|^0`)

// Informal is a link or a time as people write it.
func Informal(value string) string { return formality.ReplaceAllString(value, "") }

// Blank is a value of a step that may be another the next time.
type Blank struct {
	// Number is its place among the routine's values, from 0. A row shares it with the text by which it was found.
	Number int    `json:"number"`
	Name   string `json:"name"`
	// Path leads to it in the step's arguments. Row is set instead when it names the target: it is that name with a Hole.
	Path string `json:"path,omitempty"`
	Row  string `json:"row,omitempty"`
	// Value is "" in a routine when the task did not say it, since it may have come from a screen.
	Value string `json:"value,omitempty"`
}

// Blanks lists the values that a routine takes, in order.
func Blanks(steps []Step) (blanks []Blank) {
	for _, step := range steps {
		for _, blank := range step.Blanks {
			if blank.Number == len(blanks) {
				blanks = append(blanks, blank)
			}
		}
	}
	return blanks
}

// spans finds a value in a text as whole words, in any letter case: "5" is not in "at 15:00".
func spans(text, value string) [][]int {
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(value))
	if err != nil || strings.TrimSpace(value) == "" {
		return nil
	}
	joins := func(r rune, _ int) bool { return unicode.IsNumber(r) || unicode.Is(unicode.Latin, r) }
	return slices.DeleteFunc(pattern.FindAllStringIndex(text, -1), func(span []int) bool {
		return joins(utf8.DecodeLastRuneInString(text[:span[0]])) || joins(utf8.DecodeRuneInString(text[span[1]:]))
	})
}

// Quotes reports whether a text says a value.
func Quotes(text, value string) bool { return len(spans(text, value)) > 0 }

// Without puts a Hole wherever a text says one of the values.
func Without(text string, values ...string) string {
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if !strings.Contains(strings.ToLower(text), strings.ToLower(value)) { // Most texts need no pattern.
			continue
		}
		for _, span := range slices.Backward(spans(text, value)) {
			text = text[:span[0]] + Hole + text[span[1]:]
		}
	}
	return text
}

// respell gives the values the letter case that a message has given them since it last read as it was.
func respell(steps []Step, was, now string) {
	changed := false
	for i, step := range steps {
		for j, blank := range step.Blanks {
			said := blank.Value
			if !Quotes(was, said) { // The messages' own white space is not kept.
				said = Informal(strings.Join(strings.Fields(said), " "))
			}
			before, after := spans(was, said), spans(now, said)
			if len(before) == 0 || len(before) != len(after) {
				continue
			}
			spelt := func(text string, span []int) string { return text[span[0]:span[1]] }
			// Of several places, the one that the value was taken from, or else the last.
			at := len(before) - 1
			for k, span := range before {
				if spelt(was, span) == said {
					at = k
				}
			}
			if value := spelt(now, after[at]); value != spelt(was, before[at]) && blank.Row == "" {
				step.Blanks[j].Value, changed = "", true // Then the model enters it.
				if start, end, found := strings.Cut(blank.Value, said); found {
					step.Blanks[j].Value = start + value + end
				}
			}
		}
		if changed {
			steps[i].Glimpse = nil
		}
	}
}

// addBlanks makes them of the texts that a routine types, if it was kept before routines took values.
func addBlanks(steps []Step) {
	for i, step := range steps {
		var typed struct{ Text string }
		if step.Page.Parts == nil && step.Blanks == nil && json.Unmarshal([]byte(step.Arguments), &typed) == nil && typed.Text != "" {
			steps[i].Blanks = []Blank{{Number: len(Blanks(steps)), Name: "text", Path: "text", Value: typed.Text}}
		}
	}
}
