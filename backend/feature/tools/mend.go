package tools

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sidepocket/backend/base/safetext"
)

const (
	blank = `[\t\p{Zs}]`
	// gaps are the characters that small models misquote between a name and its value.
	gaps = " \t\n\"':=,"
	// Past these, an edit must match exactly.
	mostNearBytes, mostNearFileBytes = 16 << 10, 4 << 20
	mostClosest                      = 12
)

var token = regexp.MustCompile(`(?s)[\pL\pN_]+|.`)

// reading is one way to take an oldText that is not in the file. It gives a pattern, or "", and what to put in the place of a match and its groups.
type reading func(text, old, replacement string) (pattern string, rewrite func(at []int) (string, bool))

// mend finds the one place that an edit means, and gives the edit as the file spells it. lenient is for a small model.
func mend(text string, edit editArgs, lenient bool) editArgs {
	if len(edit.OldText) > mostNearBytes || len(text) > mostNearFileBytes || strings.TrimSpace(edit.OldText) == "" {
		return edit
	}
	readings := []reading{butForBlanks}
	if lenient {
		readings = append(readings, butForGaps)
	}
	for _, read := range readings {
		pattern, rewrite := read(text, edit.OldText, edit.NewText)
		compiled, err := regexp.Compile(pattern)
		if err != nil || pattern == "" {
			continue
		}
		matches := slices.DeleteFunc(compiled.FindAllStringSubmatchIndex(text, -1), func(at []int) bool {
			return slices.ContainsFunc(at, func(edge int) bool { return insideWord(text, edge) })
		})
		if len(matches) != 1 {
			continue
		}
		found := text[matches[0][0]:matches[0][1]]
		if rewritten, ok := rewrite(matches[0]); ok && rewritten != found && strings.Count(text, found) == 1 {
			edit.OldText, edit.NewText = found, rewritten
			break
		}
	}
	return edit
}

// butForBlanks lets blanks and typeset characters differ, and puts the replacement in the file's style.
func butForBlanks(text, old, replacement string) (string, func([]int) (string, bool)) {
	lines := strings.Split(old, "\n")
	patterns := make([]string, len(lines))
	for i, line := range lines {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(asTyped(line)), " ")), " ", blank+"+")
		for _, class := range typeset {
			pattern = strings.ReplaceAll(pattern, class[:1], "["+class+"]")
		}
		switch {
		case line == "" && i == len(lines)-1:
		case i == 0 && indentOf(line) == "":
			pattern = "(?:^" + blank + "*)?" + pattern
		default:
			pattern = "^" + blank + "*" + pattern
		}
		if patterns[i] = pattern; i == len(lines)-1 && strings.TrimSpace(line) != "" && strings.TrimRight(line, " \t") != line {
			patterns[i] += "(?:" + blank + "+|$)"
		}
	}
	return "(?m)" + strings.Join(patterns, blank+"*\n"), func(at []int) (string, bool) {
		return restyle(lines, strings.Split(text[at[0]:at[1]], "\n"), strings.Split(replacement, "\n"), text)
	}
}

// butForGaps finds `port: 80` in `"port": 80`. What the edit changes must be there exactly, and all around it stays as the file has it.
func butForGaps(text, old, replacement string) (string, func([]int) (string, bool)) {
	was, will := token.FindAllString(old, -1), token.FindAllString(replacement, -1)
	var before, after []string
	for ; len(was) > 0 && len(will) > 0 && was[0] == will[0]; was, will = was[1:], will[1:] {
		before = append(before, was[0])
	}
	for ; len(was) > 0 && len(will) > 0 && was[len(was)-1] == will[len(will)-1]; was, will = was[:len(was)-1], will[:len(will)-1] {
		after = slices.Insert(after, 0, was[len(was)-1])
	}
	changed, put := strings.Join(was, ""), strings.Join(will, "")
	if strings.Trim(changed, gaps) == "" || strings.Contains(old, "==") {
		return "", nil
	}
	return strings.Join(slices.Concat(loosely(before), []string{"(" + regexp.QuoteMeta(changed) + ")"}, loosely(after)), "["+gaps+"]*"), func(at []int) (string, bool) {
		quoted := strings.ContainsAny(text[max(at[2]-1, 0):at[2]]+text[at[3]:min(at[3]+1, len(text))], `"'`)
		return text[at[0]:at[2]] + put + text[at[3]:at[1]], !quoted || !strings.ContainsAny(put, `"'`)
	}
}

func loosely(tokens []string) (patterns []string) {
	for _, each := range tokens {
		if !strings.Contains(gaps, each) {
			patterns = append(patterns, regexp.QuoteMeta(each))
		}
	}
	return patterns
}

// insideWord counts 1.5 as one word, and the start of notes.txt as less than one. Scripts without spaces have no such edges.
func insideWord(text string, at int) bool {
	isWord := func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Number) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || r == '_'
	}
	right, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[at:], "."))
	if text = text[:at]; unicode.IsDigit(right) {
		text = strings.TrimSuffix(text, ".")
	}
	left, _ := utf8.DecodeLastRuneInString(text)
	return isWord(left) && isWord(right)
}

// closest shows the lines that share the most words with old, or gives "".
func closest(text, old string) string {
	wanted := map[string]bool{}
	for _, word := range plainWord.FindAllString(old, -1) {
		wanted[word] = true
	}
	lines, size := strings.Split(text[:min(len(text), mostNearFileBytes)], "\n"), strings.Count(strings.TrimSpace(old), "\n")+1
	scores, sum, best, end := make([]int, len(lines)), 0, 0, 0
	for i, line := range lines {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(plainWord.FindAllString(line, -1)))) {
			if wanted[word] {
				scores[i] += len(word)
			}
		}
		if sum += scores[i]; i >= size {
			sum -= scores[i-size]
		}
		if sum > best {
			best, end = sum, i+1
		}
	}
	if best == 0 {
		return ""
	}
	start := max(end-size, 0)
	end = min(start+min(size, mostClosest), len(lines))
	return fmt.Sprintf("The closest are lines %d to %d:\n%s", start+1, end, safetext.Middle(strings.Join(lines[start:end], "\n"), 2000))
}

var plainWord = regexp.MustCompile(`[\pL\pN_]+`)
