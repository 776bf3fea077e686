package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

// With many tools, a model gets two that never change: one finds a tool, and the other calls it by name. Nothing remembers what was
// found, so a restart or a summary loses nothing, and the provider's prompt cache holds.

const (
	searchName, callName = "mcp_search", "mcp_call"
	// A search gives this many tools whole, and the names of this many more.
	mostShown, mostNamed = 5, 40
	mostTerms            = 20
)

var (
	caseTurn = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	term     = regexp.MustCompile(`[\pL\pN]+`)
	ending   = regexp.MustCompile(`^(.{3,}?)(?:ies|ing|es|ed|s|e|y)$`)
)

type searchArgs struct {
	Query string `json:"query" jsonschema:"A few words for what the tool should do, or a tool's or a server's name"`
}

func (s *Service) searchTools(servers []string) []agent.Tool {
	search := agent.NewTool(searchName, "Find the tools of the person's MCP servers, which are too many to list here: "+strings.Join(servers, ", ")+
		". It gives the best matches with their arguments. Search before you say that something cannot be done with those services.",
		func(_ context.Context, call agent.Invocation, args searchArgs) (agent.Action, error) {
			return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(context.Context) (agent.Result, error) {
				return s.search(args.Query, call.Budget), nil
			}}, nil
		}).Reading()
	// Models are asked for text, since Gemini takes no object of unknown fields. An object is taken too.
	shown := agent.ToolSpec{Name: callName, Description: "Call a tool that " + searchName + " has found, now or earlier.", Schema: agent.Object(
		agent.Field{Name: "tool", Type: "string", Description: "Its name, as server/tool"},
		agent.Field{Name: "arguments", Type: "string", Description: "Its arguments, as a JSON object", Optional: true},
	)}
	call := agent.Tool{
		ToolSpec: agent.ToolSpec{Name: callName, Schema: json.RawMessage(`{"type":"object","properties":{"tool":{"type":"string"}},"required":["tool"]}`)},
		Respec:   func(agent.Session) agent.ToolSpec { return shown },
		Prepare:  s.prepareFound,
	}
	return []agent.Tool{search, call}
}

func (s *Service) prepareFound(ctx context.Context, call agent.Invocation, given json.RawMessage) (agent.Action, error) {
	var fields object
	var name, arguments string
	_ = json.Unmarshal(given, &fields) // It has been checked, as has the name.
	_ = json.Unmarshal(fields["tool"], &name)
	if delete(fields, "tool"); fields["arguments"] == nil { // Some models put them beside the name.
		fields["arguments"], _ = json.Marshal(fields)
	}
	if json.Unmarshal(fields["arguments"], &arguments) != nil {
		arguments = string(fields["arguments"])
	}
	named := slices.DeleteFunc(offersOf(s.enabled()), func(o offer) bool { return o.target != name && o.alias != name && o.Name != name })
	if i := slices.IndexFunc(named, func(o offer) bool { return o.target == name }); i >= 0 {
		named = named[i : i+1]
	}
	if len(named) != 1 {
		return agent.Action{}, fmt.Errorf("there is no one MCP tool called %s; find its whole name with %s", safetext.Quoted(name, 200), searchName)
	}
	tool, err := s.tool(named[0]).Checked()
	if err != nil {
		return agent.Action{}, err
	}
	tool.Name = callName
	checked, err := tool.Validate(arguments)
	if err != nil {
		return agent.Action{}, fmt.Errorf("its arguments are wrong. %s%s", preface, safetext.Fence("mcp", err.Error()+"\n"+named[0].whole()))
	}
	return tool.Prepare(ctx, call, checked)
}

func (o offer) whole() string {
	return fmt.Sprintf("%s: %s\nArguments: %s", o.target, o.Description, o.Schema)
}

func (s *Service) search(query string, budget int) agent.Result {
	servers := s.enabled()
	found := rank(offersOf(servers), query)
	if len(found) == 0 {
		return agent.Textf("No tool matches. Try other words, or a server's name to see its tools.")
	}
	var texts, others []string
	told := map[int64]bool{}
	for i, o := range found[:min(len(found), mostShown+mostNamed)] {
		if budget -= len(o.whole()); i > 0 && (i >= mostShown || budget < 0) {
			others = append(others, o.target)
			continue
		}
		texts = append(texts, o.whole())
		if srv := servers[slices.IndexFunc(servers, func(srv server) bool { return srv.id == o.server })]; srv.Instructions != "" && !told[srv.id] {
			told[srv.id], texts = true, append(texts, srv.notes())
			budget -= len(srv.Instructions)
		}
	}
	if others != nil {
		texts = append(texts, "Others: "+strings.Join(others, ", "))
	}
	return agent.Textf("Matches: %d. Call one with %s, or search for its name to see its arguments.\n%s%s", len(found), callName, preface, safetext.Fence("mcp", strings.Join(texts, "\n\n")))
}

// terms splits names and sentences alike, and drops the commonest English endings.
func terms(text string) []string {
	words := term.FindAllString(strings.ToLower(caseTurn.ReplaceAllString(text, "$1 $2")), -1)
	for i, each := range words {
		words[i] = ending.ReplaceAllString(each, "$1")
	}
	return words
}

// rank gives the tools that match, best first. A rare word counts for more, and so does one in a name, the more the shorter that is.
func rank(offers []offer, query string) []offer {
	wanted := terms(query)
	wanted = slices.Compact(slices.Sorted(slices.Values(wanted[:min(len(wanted), mostTerms)])))
	names, descriptions := make([][]string, len(offers)), make([]string, len(offers))
	for i, o := range offers {
		names[i], descriptions[i] = terms(o.target), strings.ToLower(o.Description)
	}
	scores := map[string]float64{}
	for _, each := range wanted {
		weights := map[string]float64{}
		for i, o := range offers {
			if slices.Contains(names[i], each) {
				weights[o.target] = 2 + 2/float64(len(names[i]))
			}
			// Part of a word will do, since some languages have no spaces.
			if len(each) > 2 && (strings.Contains(descriptions[i], each) || strings.Contains(strings.ToLower(o.target), each)) {
				weights[o.target]++
			}
		}
		for target, weight := range weights {
			scores[target] += weight * math.Log(1+float64(len(offers))/float64(len(weights)))
		}
	}
	for _, o := range offers {
		if slices.Contains([]string{o.target, o.alias, o.Name}, strings.TrimSpace(query)) {
			scores[o.target] = math.Inf(1)
		}
	}
	offers = slices.DeleteFunc(offers, func(o offer) bool { return len(wanted) > 0 && scores[o.target] == 0 })
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(scores[b.target], scores[a.target]) })
	return offers
}
