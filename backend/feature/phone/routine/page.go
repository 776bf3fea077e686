package routine

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sidepocket/backend/base/irreversible"
	"sidepocket/backend/feature/phone/screen"
)

// A part's key is its group and one of these, or neither when a step always depends on it.
const (
	amounts = "$"
	// asides say nothing of what the step does. They matter where the model has noted something.
	asides = "~"
)

// Page is a step's screen with the task's values taken out, so that it is the same page with other values.
// It holds digests alone: one for each group of elements.
type Page struct {
	App   string            `json:"app"`
	Parts map[string]string `json:"parts"`
	// Leaves is true for a step that only waits or goes away, to which no amount matters.
	Leaves bool `json:"leaves,omitempty"`
	// Formats is true for a form that was opened with a date or a number, which the app writes in its own way.
	Formats bool `json:"formats,omitempty"`
	// Traces lists the groups that the routine itself adds to, such as the list of notes. They differ at each run.
	Traces []string `json:"traces,omitempty"`
}

// Of describes a view after values were entered, with p's settings. named is true for a target that a value names.
func (p Page) Of(view *screen.View, target *screen.Element, named bool, values []string) Page {
	texts := map[string]string{}
	add := func(key, text string) {
		if p.Formats && key != amounts && strings.ContainsFunc(text, unicode.IsDigit) {
			text = Hole
		}
		texts[key] += Without(text, values...) + "\n"
	}
	dialog := IsDialog(view)
	// Only their order among all the controls tells twins apart.
	twinned := target != nil && !named && slices.ContainsFunc(view.Elements, func(e screen.Element) bool {
		return e.ID != target.ID && targetOf(*target).names(e)
	})
	for _, e := range view.Elements {
		key, isTarget := groupOf(e), target != nil && e.ID == target.ID
		switch {
		// The other rows do not matter to a step that finds its own by name.
		case target != nil && !isTarget && ((named && isPeer(e, *target)) || (target.Kind == screen.List && e.Bounds.In(target.Bounds))):
			add(key+asides, e.Label)
			continue
		case named && isTarget:
			key += asides
		case isPassive(e) && (dialog || isTitle(view, e)):
			key = "title"
		case isPassive(e) && !isTarget && (named || !isBeside(view, e, target)):
			key += asides
		case twinned:
			key = "twins"
		}
		if add(key, e.Label); !isPassive(e) && !strings.HasSuffix(key, asides) {
			add(key, e.Value)
			texts[key] += fmt.Sprintln(e.Kind, e.Resource, e.Checked, e.Disabled, e.Kind == screen.Field && e.Focused)
		}
		if irreversible.HasAmount(Without(e.Label, values...)) {
			add(amounts, e.Label)
		}
	}
	if target != nil {
		texts["state"] = fmt.Sprint(target.Checked, target.Disabled)
	}
	for key, text := range texts {
		texts[key] = digest(text, 8)
	}
	p.App, p.Parts = view.App, texts
	return p
}

func digest(text string, size int) string {
	return fmt.Sprintf("%.*x", size, sha256.Sum256([]byte(text)))
}

func groupOf(e screen.Element) string { return digest(string(e.Kind)+e.Resource, 3) }

// isPeer reports whether two elements are rows of one list.
func isPeer(e, other screen.Element) bool {
	return e.Kind == other.Kind && e.Resource == other.Resource && e.Bounds.Min.X == other.Bounds.Min.X && e.Bounds.Max.X == other.Bounds.Max.X
}

// IsRow reports whether an element is one of several to choose from.
func IsRow(view *screen.View, row screen.Element) bool {
	listed := row.Resource != "" || row.Checkable || slices.ContainsFunc(view.Elements, func(e screen.Element) bool {
		return e.Kind == screen.List && row.Bounds.In(e.Bounds)
	})
	return listed && slices.ContainsFunc(view.Elements, func(e screen.Element) bool { return e.ID != row.ID && isPeer(e, row) })
}

// RowName is a row's label without the summary that follows it.
func RowName(e screen.Element) string {
	name, _, _ := strings.Cut(e.Label, " · ")
	return name
}

// differs reports whether a part that counts is in none of the others as it is in p.
func (p Page) differs(counts func(key string) bool, others ...Page) bool {
	keys := slices.Collect(maps.Keys(p.Parts))
	return slices.ContainsFunc(slices.AppendSeq(keys, maps.Keys(others[0].Parts)), func(key string) bool {
		return counts(key) && !slices.Contains(p.Traces, strings.TrimSuffix(key, asides)) &&
			!slices.ContainsFunc(others, func(other Page) bool { return other.Parts[key] == p.Parts[key] })
	})
}

// Reworded reports whether a step's screen says anything that it did not when known was taken.
func (known Step) Reworded(now Step) bool {
	return known.Wording != now.Wording && (known.Page.Parts == nil || known.Page.differs(func(string) bool { return true }, now.Page))
}

// Find reports whether a view is the step's screen once entered has been put in, and gives the target as it is now.
// values are the routine's, by their Number.
func (known Step) Find(view *screen.View, values, entered []string) (target *screen.Element, ok bool) {
	if known.Page.Parts == nil { // Kept before routines took values.
		return known.Match(view)
	}
	row, named := known.Row()
	if named {
		value := values[row.Number]
		name := strings.ReplaceAll(row.Row, Hole, value)
		// That “Ann” once meant “Ann Lee” does not make “Bob” mean “Bob Lee”, where there is another Bob.
		partly := row.Row != Hole && !strings.EqualFold(name, RowName(screen.Element{Label: known.Target.Label}))
		rows := slices.DeleteFunc(slices.Clone(view.Elements), func(e screen.Element) bool {
			return e.Kind != known.Target.Kind || e.Resource != known.Target.Resource ||
				(!strings.EqualFold(RowName(e), name) && (!partly || !Quotes(RowName(e), value)))
		})
		if len(rows) != 1 || value == "" || !strings.EqualFold(RowName(rows[0]), name) {
			return nil, false
		}
		target = &rows[0]
	} else if known.Target != nil {
		if target = known.Target.In(view); target == nil {
			return nil, false
		}
	}
	matters := func(key string) bool {
		return !strings.HasSuffix(key, asides) && (key != amounts || !known.Page.Leaves)
	}
	// A new value may happen to be a word that the page has always had.
	differs := known.Page.differs(matters, known.Page.Of(view, target, named, entered), known.Page.Of(view, target, named, nil))
	return target, view.App == known.Page.App && known.looksLike(view) && !differs
}

// Row is the blank that names the step's target, if one does.
func (known Step) Row() (Blank, bool) {
	if len(known.Blanks) == 0 || known.Blanks[0].Row == "" {
		return Blank{}, false
	}
	return known.Blanks[0], true
}

// Traces lists the groups to which a touch has added something: an element that shows a value, or one more on the same page.
// What showed a value before the touch too, as a message's receiver does, is none.
func Traces(before, after *screen.View, values []string) (groups []string) {
	count := func(view *screen.View, group string) (all, showing int) {
		for _, e := range view.Elements {
			if groupOf(e) != group {
				continue
			}
			if all++; Without(e.Label, values...) != e.Label {
				showing++
			}
		}
		return all, showing
	}
	seen := map[string]bool{}
	title := Page{}.Of(after, nil, false, nil).Parts["title"]
	stayed := title != "" && title == (Page{}).Of(before, nil, false, nil).Parts["title"]
	for _, e := range after.Elements {
		group := groupOf(e)
		if e.Resource == "" || (e.Kind != screen.Text && e.Kind != screen.Button) || isTitle(after, e) || seen[group] {
			continue
		}
		seen[group] = true
		had, showed := count(before, group)
		if has, shows := count(after, group); shows > showed || (stayed && has > had) {
			groups = append(groups, group)
		}
	}
	return groups
}

// Settle makes a step ready to be kept: it overlooks the traces, unless its target is among them.
func (known *Step) Settle(traces []string) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Page.Traces, traces))))
	known.Page.Traces = slices.DeleteFunc(all, func(group string) bool {
		return known.Target != nil && group == groupOf(screen.Element{Kind: known.Target.Kind, Resource: known.Target.Resource})
	})
	known.Page.Parts = maps.Clone(known.Page.Parts)
	maps.DeleteFunc(known.Page.Parts, func(key, _ string) bool { return !known.Noted && strings.HasSuffix(key, asides) })
}
