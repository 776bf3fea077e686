package mcpclient

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/safetext"
)

const (
	maxPrompts, maxPromptArguments = 200, 20
	maxResources, maxURI           = 2000, 2000
	maxInstructions                = 2000
)

// catalog is what a server offers besides its tools. All of it is outside text.
type catalog struct {
	Instructions string   `json:"instructions,omitempty"`
	Prompts      []prompt `json:"prompts,omitempty"`
	// Reads is true when it has resources, listed or not. Resources holds their templates too.
	Reads     bool       `json:"reads,omitempty"`
	Resources []resource `json:"resources,omitempty"`
}

type prompt struct {
	Name        string     `json:"name"`
	Description string     `json:"description,omitempty"`
	Arguments   []argument `json:"arguments,omitempty"`
}

type argument struct {
	Name     string `json:"name"`
	Required bool   `json:"required,omitempty"`
}

type resource struct {
	URI  string `json:"uri"`
	Name string `json:"name,omitempty"`
}

// listing is all that a server has listed.
type listing struct {
	tools []listed
	catalog
}

// list fails only for the tools. Many servers announce prompts or resources and then cannot list them.
func list(ctx context.Context, session *sdk.ClientSession, secrets secrets) (all listing, err error) {
	if all.tools, err = listTools(ctx, session, secrets); err != nil {
		return all, err
	}
	ctx, cancel := context.WithTimeout(ctx, longestCatalog)
	defer cancel()
	line := func(text string, limit int) string { return safetext.Line(secrets.hideLikely(text), limit) }
	greeting := session.InitializeResult()
	all.Instructions = line(greeting.Instructions, maxInstructions)
	offers := cmp.Or(greeting.Capabilities, &sdk.ServerCapabilities{})
	if offers.Prompts != nil {
		for _, each := range first(session.Prompts(ctx, nil), maxPrompts) {
			read := prompt{Name: each.Name, Description: line(cmp.Or(each.Description, each.Title), safetext.DefaultMax)}
			for _, given := range each.Arguments {
				if given != nil && given.Name == line(given.Name, maxRemoteName) && len(read.Arguments) < maxPromptArguments {
					read.Arguments = append(read.Arguments, argument{Name: given.Name, Required: given.Required})
				}
			}
			if each.Name != "" && each.Name == line(each.Name, maxRemoteName) {
				all.Prompts = append(all.Prompts, read)
			}
		}
	}
	if all.Reads = offers.Resources != nil; all.Reads {
		for _, each := range first(session.Resources(ctx, nil), maxResources) {
			all.Resources = append(all.Resources, resource{URI: each.URI, Name: line(cmp.Or(each.Title, each.Name), safetext.DefaultMax)})
		}
		for _, each := range first(session.ResourceTemplates(ctx, nil), maxPrompts) {
			all.Resources = append(all.Resources, resource{URI: each.URITemplate, Name: line(cmp.Or(each.Title, each.Name), safetext.DefaultMax)})
		}
		// An address that holds a secret is not stored, and one with a quote cannot be mentioned.
		all.Resources = slices.DeleteFunc(all.Resources, func(r resource) bool {
			return r.URI == "" || r.URI != line(r.URI, maxURI) || strings.Contains(r.URI, `"`)
		})
	}
	return all, nil
}

// first takes items until there are limit of them or one fails.
func first[T any](items iter.Seq2[*T, error], limit int) (taken []*T) {
	for item, err := range items {
		if err != nil || len(taken) == limit {
			break
		}
		if item != nil {
			taken = append(taken, item)
		}
	}
	return taken
}
