package tools

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// restyle rewrites lines as the file spells old, which it holds as found. It fails where that would be a guess.
func restyle(old, found, lines []string, text string) (string, bool) {
	nesting, ok := nestingOf(old, found, indentUnit(slices.Concat(old, lines)), indentUnit(strings.Split(text, "\n")))
	same, words, tabbed := map[string]string{}, map[string]string{}, map[int]string{}
	for i, line := range old {
		own, spelt := strings.Fields(line), strings.Fields(found[i])
		if same[line] = found[i]; len(own) != len(spelt) {
			continue
		}
		for at, word := range own {
			words[word] = spelt[at]
		}
		if row := strings.TrimSpace(found[i]); strings.Contains(row, "\t") && !strings.Contains(strings.TrimSpace(line), "\t") {
			tabbed[len(own)] = row
		}
	}
	for i, line := range lines {
		kept, unchanged := same[line]
		indent, fits := nesting.apply(indentOf(line))
		if i == 0 && indentOf(line) == indentOf(old[0]) {
			indent, fits = indentOf(found[0]), true
		}
		own, rest := strings.Fields(line), strings.TrimLeft(line, " \t")
		switch last := i == len(lines)-1; {
		case last && line == old[len(old)-1]: // It may be the start of the next line.
			lines[i] = found[len(found)-1]
		case line == "" || (rest == "" && !last):
			lines[i] = ""
		case unchanged && (i == 0) == (line == old[0]):
			lines[i] = kept
		default:
			row, isRow := tabbed[len(own)]
			ok = ok && fits && (isRow || len(tabbed) == 0) // Which blanks part the columns of a new row?
			lines[i] = indent + nonBlank.ReplaceAllStringFunc(cmp.Or(row, rest), func(string) (word string) {
				word, own = own[0], own[1:]
				return cmp.Or(words[word], word)
			})
		}
	}
	return strings.Join(lines, "\n"), ok
}

// nesting maps the model's indentation to the file's. from and to are one level of each.
type nesting struct {
	known    map[string]string
	from, to string
}

// nestingOf fails when the two are nested differently.
func nestingOf(old, found []string, from, to string) (nesting, bool) {
	n, shifted := nesting{map[string]string{}, from, to}, false
	for i, line := range slices.Backward(old) {
		typed, theirs := indentOf(line), indentOf(found[i])
		// A first line with no indentation was copied from its first word on, unless the others have lost theirs too.
		if strings.TrimSpace(line) == "" || (i == 0 && typed == "" && !shifted) {
			continue
		}
		for other, its := range n.known {
			if (len(other) < len(typed)) != (len(its) < len(theirs)) || (other == typed) != (its == theirs) {
				return n, false
			}
		}
		n.known[typed], shifted = theirs, shifted || len(typed)/len(from) != len(theirs)/len(to)
	}
	if len(n.known) == 0 {
		n.known[""] = ""
	}
	return n, true
}

func (n nesting) apply(indent string) (string, bool) {
	nearest := slices.MinFunc(slices.Sorted(maps.Keys(n.known)), func(a, b string) int { return distance(a, indent) - distance(b, indent) })
	deeper, base := len(indent)-len(nearest), n.known[nearest]
	width := len(base) + deeper/len(n.from)*len(n.to)
	return (base + strings.Repeat(n.to, max(deeper, 0)))[:max(width, 0)] + strings.Repeat(" ", max(deeper%len(n.from), 0)), width >= 0
}

var nonBlank = regexp.MustCompile(`[^\s\v\x{85}\pZ]+`)

func distance(a, b string) int { return max(len(a)-len(b), len(b)-len(a)) }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indentUnit is the commonest step by which one line's indentation differs from the last one's.
func indentUnit(lines []string) string {
	counts, last, unit := map[string]int{}, "", "    "
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		short, long := min(last, indentOf(line)), max(last, indentOf(line))
		if step, nested := strings.CutPrefix(long, short); nested && i > 0 && step != "" && step != " " {
			if counts[step]++; counts[step] > counts[unit] || (counts[step] == counts[unit] && len(step) < len(unit)) {
				unit = step
			}
		}
		last = indentOf(line)
	}
	if strings.Contains(unit, "\t") || (len(counts) == 0 && strings.HasPrefix(last, "\t")) {
		return "\t"
	}
	return unit
}
