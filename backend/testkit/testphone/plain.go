package testphone

import (
	"context"
	"regexp"
	"strings"
)

// plainCommand matches one of the commands that read the screen or touch it, with no word that a shell would change, and a filter.
var plainCommand = regexp.MustCompile(`^((?:cat|dumpsys|input|rm|screencap|uiautomator|wm)(?: [\w./-]+)+)(?: \| grep (?:-E '([^'\\]+)'|'([\w #.*]+)'))?$`)

// runPlain runs a line of such commands without a shell. They come by the thousand, and a shell costs three processes.
func (p *Phone) runPlain(ctx context.Context, line string) (all result, ran bool) {
	var commands [][]string
	for text := range strings.SplitSeq(line, "; ") {
		match := plainCommand.FindStringSubmatch(text)
		if match == nil {
			return result{}, false
		}
		commands = append(commands, match)
	}
	for _, match := range commands {
		if ctx.Err() != nil {
			return result{status: 129}, true
		}
		words := strings.Fields(match[1])
		ended := p.command(ctx, words[0], words[1:])
		if pattern := match[2] + match[3]; pattern != "" {
			ended.stdout, ended.status = grep(pattern, ended.stdout)
		}
		all = result{all.stdout + ended.stdout, all.stderr + ended.stderr, ended.status}
	}
	return all, true
}

func grep(pattern, text string) (found string, status byte) {
	wanted := regexp.MustCompile(pattern)
	for line := range strings.SplitSeq(text, "\n") {
		if wanted.MatchString(line) {
			found += line + "\n"
		}
	}
	if found == "" {
		status = 1
	}
	return found, status
}
