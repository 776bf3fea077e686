package mcpclient

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/secret"
)

// Candidate is a server that the person may add, as they are shown it first.
type Candidate struct {
	// Key changes with anything that would run.
	Key  string `json:"key"`
	Name string `json:"name"`
	// App and File say where it was found, and Project is the folder that it was set up for. Each may be "".
	App     string `json:"app"`
	File    string `json:"file"`
	Project string `json:"project"`
	// Runs is its command line or address, and then its folder and its variables or headers, a line each. Secrets are masked.
	Runs  string `json:"runs"`
	Needs []Need `json:"needs"`
	// Problem says why it cannot be added, or is "".
	Problem string `json:"problem"`

	config Config
}

// Review reads a pasted block, and starts nothing.
func (s *Service) Review(text string, from Origin) ([]Candidate, error) {
	read, err := parse(text)
	if err != nil {
		return nil, err
	}
	candidates := s.candidates(read, from)
	for _, each := range candidates {
		if each.Problem != "" {
			return nil, fault.New(fault.Invalid, "%s", each.Problem)
		}
	}
	return candidates, nil
}

func (s *Service) candidates(read block, from Origin) (candidates []Candidate) {
	if from.Getenv == nil {
		from.Getenv = s.Getenv
	}
	for _, name := range read.names() {
		config, err := readServer(name, read.servers[name])
		config, missing := config.filled(func(name string) string { return cmp.Or(from.value(name), string(read.input(name).Default)) })
		if err == nil && missing == nil {
			_, err = s.admit(0, []Config{config})
		} else if err == nil {
			_, err = s.admit(0, []Config{{Name: name, Command: "unknown"}}) // The rest cannot be judged yet.
		}
		each := Candidate{Name: serverName(name), Needs: []Need{}, Runs: config.describe(), config: config}
		if err != nil {
			each.Problem = err.Error()
		}
		for _, known := range config.Values {
			if !isPlace(known.Name) {
				each.Needs = append(each.Needs, Need{Name: known.Name, Known: true, Secret: read.input(known.Name).Password})
			}
		}
		for _, name := range missing {
			input := read.input(name)
			each.Needs = append(each.Needs, Need{Name: name, About: safetext.Line(input.Description, 200), Secret: input.Password || secretName.MatchString(name)})
		}
		encoded, _ := json.Marshal(config) // Plain data.
		each.Key = fmt.Sprintf("%.12x", sha256.Sum256(append(encoded, from.Dir...)))
		candidates = append(candidates, each)
	}
	return candidates
}

// Adopt adds all of the candidates or none. answers holds the values that the person was asked for.
func (s *Service) Adopt(ctx context.Context, candidates []Candidate, answers map[string]string) error {
	var configs []Config
	for _, each := range candidates {
		if each.Problem != "" {
			return fault.New(fault.Invalid, "%s", each.Problem)
		}
		config, _ := each.config.filled(func(name string) string { // add names what is still missing.
			answer := strings.TrimSpace(answers[name])
			if isPlace(name) {
				return folder.ExpandHome(s.Getenv, answer)
			}
			return answer
		})
		for i, value := range config.Values {
			config.Values[i].Secret = slices.ContainsFunc(each.Needs, func(need Need) bool { return need.Name == value.Name && need.Secret })
		}
		if each.Project != "" && config.URL == "" { // Its app would start it there, and a relative path counts on that.
			config.Dir = folder.Resolve(each.Project, config.expanded().Dir)
		}
		configs = append(configs, config)
	}
	return s.add(ctx, configs)
}

// Import adds every server of a pasted block, or none.
func (s *Service) Import(ctx context.Context, text string, answers map[string]string) error {
	candidates, err := s.Review(text, Origin{})
	if err != nil {
		return err
	}
	return s.Adopt(ctx, candidates, answers)
}

// describe spells out what would run. A variable shows as its placeholder, unless it is a folder.
func (c Config) describe() string {
	shown := c.replaced(func(name, _ string) (string, bool) {
		value := valueOf(c.Values, name)
		return value, value != "" && isPlace(name) && name != "PATH"
	})
	mask := func(name, value string) string {
		if placeholder.MatchString(value) {
			name = "" // The rest of it may still hold a key.
		}
		for _, found := range secret.OfVariable(name, value) {
			value = strings.ReplaceAll(value, found.Value, hidden)
		}
		return strings.ReplaceAll(safetext.Printable(value), "\n", `\n`)
	}
	words := []string{mask("", shown.Command+shown.URL)}
	for i, argument := range shown.Args {
		flag := ""
		if i > 0 && strings.HasPrefix(shown.Args[i-1], "--") && !strings.Contains(shown.Args[i-1], "=") {
			flag = shown.Args[i-1]
		}
		if label, value, found := strings.Cut(argument, ": "); found && secretName.MatchString(label) {
			argument = label + ": " + mask(label, value)
		}
		if argument = mask(flag, argument); argument == "" || strings.ContainsAny(argument, " \t\"") {
			argument = strconv.Quote(argument)
		}
		words = append(words, argument)
	}
	lines := []string{strings.Join(words, " ")}
	if shown.Dir != "" {
		lines = append(lines, "in "+mask("", shown.Dir))
	}
	for _, pair := range slices.Concat(shown.Env, shown.Headers) {
		value := mask(pair.Name, pair.Value)
		if secret.InVariable(pair.Name, "") && len(pair.Value) < secret.Shortest && !placeholder.MatchString(pair.Value) && pair.Value != "" {
			value = hidden
		}
		lines = append(lines, safetext.Line(pair.Name, 100)+": "+value)
	}
	return strings.Join(lines, "\n")
}
