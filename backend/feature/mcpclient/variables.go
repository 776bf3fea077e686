package mcpclient

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/folder"
)

const workspaceFolder = "workspaceFolder"

// placeholder is ${NAME} and ${NAME:-default} as Claude Code writes them, and ${env:NAME}, ${input:id} and the like as editors do.
// A shell's other forms, such as ${1} and ${NAME%x}, are not.
var placeholder = regexp.MustCompile(`\$\{(?:env:)?((?:input|config|command|workspaceFolder):[^-{}:][^{}:]*|user_config\.\w+|[A-Za-z_]\w*|/)(:-[^{}]*)?\}`)

// Origin is where a block comes from, which gives its variables their values.
type Origin struct {
	// Dir is the project that it belongs to, or "".
	Dir string
	// Getenv is the app's own when it is nil.
	Getenv func(string) string
}

// Need is a variable that a server's settings use.
type Need struct {
	Name string `json:"name"`
	// About is the block's own description of it, or "".
	About string `json:"about"`
	// Known is true when it has a value, so that the person is not asked. Secret is true when what they type is to be hidden.
	Known  bool `json:"known"`
	Secret bool `json:"secret"`
}

func (o Origin) value(name string) string {
	switch name {
	case "userHome":
		return folder.ExpandHome(o.Getenv, "~")
	case "pathSeparator", "/":
		return string(os.PathSeparator)
	case workspaceFolder, "workspaceRoot", "CLAUDE_PROJECT_DIR":
		return o.Dir
	case "workspaceFolderBasename":
		_, base := filepath.Split(o.Dir)
		return base
	}
	return o.Getenv(name)
}

// replaced gives a Config with each placeholder rewritten. fill gets its name, and its default with the :- before it.
func (c Config) replaced(fill func(name, fallback string) (string, bool)) Config {
	rewrite := func(text string, inArgument bool) string {
		return placeholder.ReplaceAllStringFunc(text, func(whole string) string {
			parts := placeholder.FindStringSubmatch(whole)
			if inArgument && !strings.HasPrefix(whole, "${env:") && c.gives(parts[1]) {
				return whole
			}
			if value, ok := fill(parts[1], parts[2]); ok {
				return value
			}
			return whole
		})
	}
	out := c
	out.Args, out.Env, out.Headers = slices.Clone(c.Args), slices.Clone(c.Env), slices.Clone(c.Headers)
	for _, text := range []*string{&out.Command, &out.Dir, &out.URL, &out.Client.ID, &out.Client.Secret} {
		*text = rewrite(*text, false)
	}
	for i, argument := range out.Args {
		out.Args[i] = rewrite(argument, true)
	}
	for _, pairs := range [][]Pair{out.Env, out.Headers} {
		for i, pair := range pairs {
			pairs[i].Value = rewrite(pair.Value, false)
		}
	}
	return out
}

// gives reports whether the server's own env sets a variable, other than by passing it on. In an argument, that one is left for the
// program to expand, as mcp-remote and a shell do, which keeps a key off the command line.
func (c Config) gives(name string) bool {
	return slices.ContainsFunc(c.Env, func(pair Pair) bool {
		return pair.Name == name && !slices.ContainsFunc(placeholder.FindAllStringSubmatch(pair.Value, -1), func(parts []string) bool { return parts[1] == name })
	})
}

func valueOf(pairs []Pair, name string) string {
	if i := slices.IndexFunc(pairs, func(pair Pair) bool { return pair.Name == name }); i >= 0 {
		return pairs[i].Value
	}
	return ""
}

// expanded is the Config as it runs. A value is put in once, and never read for placeholders of its own.
func (c Config) expanded() Config {
	return c.replaced(func(name, fallback string) (string, bool) {
		value := valueOf(c.Values, name)
		return cmp.Or(value, strings.TrimPrefix(fallback, ":-")), value != "" || fallback != ""
	})
}

// filled keeps a value for each variable in use: the one that it has, else the one that lookup gives. missing lists those with none.
func (c Config) filled(lookup func(name string) string) (_ Config, missing []string) {
	had := c.Values
	c.Values = nil
	c.replaced(func(name, fallback string) (string, bool) {
		switch value := cmp.Or(valueOf(had, name), lookup(name)); {
		case valueOf(c.Values, name) != "" || slices.Contains(missing, name):
		case value != "":
			marked := slices.ContainsFunc(had, func(pair Pair) bool { return pair.Name == name && pair.Secret })
			c.Values = append(c.Values, Pair{Name: name, Value: value, Secret: marked})
		case fallback == "":
			missing = append(missing, name)
		}
		return "", false
	})
	return c, missing
}

// isPlace is true of the variables that name a folder, which is no secret.
func isPlace(name string) bool {
	return slices.Contains([]string{"userHome", "pathSeparator", "/", workspaceFolder, "workspaceRoot", "workspaceFolderBasename", "CLAUDE_PROJECT_DIR", "HOME", "PATH"}, name)
}
