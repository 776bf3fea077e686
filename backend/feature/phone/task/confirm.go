package task

import (
	"cmp"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/irreversible"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/screen"
)

const shownAmounts = 3

var (
	total   = regexp.MustCompile(`(?i)total|summe|gesamt|to pay|amount|итого|合[计計]|总计|实付|합계`)
	letters = regexp.MustCompile(`\pL{4}|\p{Han}{2}`)
)

func (p *policy) confirmation(m move) *agent.Question {
	text := fmt.Sprintf("%s in %s? ", m.what, p.names().of(p.view.App))
	if sums := sumsIn(p.view, m.path); len(sums) > 0 {
		text += "The screen shows " + inWords(sums) + ". "
	} else {
		text += "No amount could be read on the screen. "
	}
	if len(p.wasAgreed) > 0 {
		text += "That has changed since you said yes to " + inWords(p.wasAgreed) + ". "
	}
	question := &agent.Question{Kind: agent.Confirmation, Text: text + "It may not be possible to take this back.", Phone: p.setup.Session.Phone, Picture: p.picture}
	if p.view.App != screen.UnknownApp {
		question.Always = "Taps that cannot be taken back, in " + p.view.App
	}
	return question
}

// sumsIn lists a screen's sums of money, each with the words of its row: totals first, then by how near they are to the finger.
func sumsIn(view *screen.View, path []image.Point) (sums []string) {
	finger := image.Pt(0, view.Display.Y)
	if len(path) > 0 {
		finger = path[0]
	}
	found := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool { return !irreversible.HasAmount(sumText(e)) })
	for i, sum := range found {
		found[i].Label = sumText(sum)
		if at := slices.IndexFunc(view.Elements, func(e screen.Element) bool {
			middle := (e.Bounds.Min.Y + e.Bounds.Max.Y) / 2
			return e.Kind == screen.Text && e.Bounds.Max.X <= sum.Bounds.Min.X && middle > sum.Bounds.Min.Y && middle < sum.Bounds.Max.Y
		}); at >= 0 && !letters.MatchString(found[i].Label) {
			found[i].Label = view.Elements[at].Label + " " + found[i].Label
		}
	}
	rank := func(e screen.Element) int {
		away := max(e.Bounds.Min.Y-finger.Y, finger.Y-e.Bounds.Max.Y, 0)
		if total.MatchString(e.Label) {
			away -= view.Display.Y
		}
		return away
	}
	slices.SortStableFunc(found, func(a, b screen.Element) int { return cmp.Compare(rank(a), rank(b)) })
	for _, sum := range found {
		if !slices.Contains(sums, sum.Label) {
			sums = append(sums, sum.Label)
		}
	}
	return sums
}

// sumText takes in what a field holds, as the amount of a transfer.
func sumText(e screen.Element) string {
	if e.Kind != screen.Field || e.Password {
		return e.Label
	}
	return strings.TrimSpace(e.Label + " " + e.Value)
}

func inWords(sums []string) string {
	var quoted []string
	for _, sum := range sums[:min(len(sums), shownAmounts)] {
		quoted = append(quoted, safetext.Quoted(sum, 80))
	}
	if more := len(sums) - shownAmounts; more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return cmp.Or(strings.Join(quoted, ", "), "no amount")
}

// amountChange words how the sums on a screen differ from those that a person said yes to, and tells them. It is "" if none does.
func (p *policy) amountChange(now *screen.View, m move) string {
	was, is := sumsIn(p.view, m.path), sumsIn(now, m.path)
	gone := slices.DeleteFunc(slices.Clone(was), func(sum string) bool { return slices.Contains(is, sum) })
	come := slices.DeleteFunc(is, func(sum string) bool { return slices.Contains(was, sum) })
	if now.Locked || now.App != p.view.App || len(come) == 0 {
		return ""
	}
	if len(gone) == 0 { // A fee was added beside the rest.
		gone, come = was, append(come, was...)
	}
	change := "it showed " + inWords(gone) + ", and now shows " + inWords(come)
	p.wasAgreed = gone
	p.Lease.Tell(fmt.Sprintf("The amount in %s changed, so nothing was pressed: %s.", p.names().of(now.App), change))
	return ": " + change
}
