package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/core/model"
	"sidepocket/backend/front/instance"
)

// Providers and adb are reached with the environment of the process that owns the data folder. So a command that names
// another key or server for what it needs is refused, and any other difference that may matter to it is told.

// routeVariables change how providers are reached or read. A terminal often has them where a window that was opened by a click has not.
var routeVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "OLLAMA_CONTEXT_LENGTH", "PI_CODING_AGENT_DIR"}

// checkModels is for a command that is about to use these models. "" is the default one.
func (p *program) checkModels(ctx context.Context, names ...string) error {
	differences := p.app.Models.Differences(p.caller.Getenv)
	var providers, needed, others []string
	if len(differences) > 0 {
		for _, name := range names {
			providers = append(providers, p.app.Models.ProvidersFor(ctx, name)...)
		}
	}
	for _, difference := range differences {
		if slices.Contains(providers, difference.Provider) {
			needed = append(needed, difference.Variable)
		} else if difference.SignedIn && p.isSet(difference.Variable) { // A subagent or a helper may use it.
			others = append(others, difference.Variable)
		}
	}
	return p.checkVariables(needed, append(others, otherRoutes(p.app, p.caller.Request)...))
}

// checkAddress is for a command that is about to send a key to a provider.
func (p *program) checkAddress(provider string) error {
	for _, difference := range p.app.Models.Differences(p.caller.Getenv) {
		if difference.Address && strings.EqualFold(difference.Provider, strings.TrimSpace(provider)) {
			return p.checkVariables([]string{difference.Variable}, nil)
		}
	}
	return nil
}

// checkAdb is for a command that is about to use a phone or, unless needed, may come to.
func (p *program) checkAdb(needed bool) error {
	names := p.app.Phones.Differences(p.caller.Getenv)
	if needed {
		return p.checkVariables(names, nil)
	}
	return p.checkVariables(nil, slices.DeleteFunc(names, func(name string) bool { return !p.isSet(name) }))
}

// checkVariables lets a command go on that only lacks a needed variable, as one from cron or from an MCP client does.
func (p *program) checkVariables(needed, others []string) error {
	if set := slices.DeleteFunc(slices.Clone(needed), func(name string) bool { return !p.isSet(name) }); len(set) > 0 {
		return fault.New(fault.Refused, "Sidepocket is already running, and was not started with this command's %s.", listed(set)).
			Fix("Quit it, or let its commands end, and try again. Or give this command its own --data, or unset %s to use what the running one has.", listed(set))
	}
	p.tell(unheeded(append(needed, others...)))
	return nil
}

func (p *program) isSet(name string) bool { return strings.TrimSpace(p.caller.Getenv(name)) != "" }

func (p *program) tell(note string) {
	if note != "" {
		fmt.Fprintln(p.caller.Stderr, note)
	}
}

// Unheeded names everything in a request's environment that the app does not go by, or is "".
func Unheeded(app *backend.App, request instance.Request) string {
	providers := lists.Map(app.Models.Differences(request.Getenv), func(difference model.Difference) string { return difference.Variable })
	return unheeded(slices.Concat(providers, app.Phones.Differences(request.Getenv), otherRoutes(app, request)))
}

func otherRoutes(app *backend.App, request instance.Request) []string {
	return slices.DeleteFunc(slices.Clone(routeVariables), func(name string) bool {
		return request.Getenv(name) == "" || request.Getenv(name) == app.Getenv(name)
	})
}

func unheeded(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "Sidepocket was already running, and goes by the " + listed(names) + " that it was started with. To change that, quit it and start it again."
}

func listed(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " and ")
}
