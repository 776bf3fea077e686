package mcpclient

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

const maxMentions, maxCompletions = 20, 30

// Mention is a resource as it is typed after an @.
type Mention struct {
	Value string `json:"value"`
	Name  string `json:"name"`
}

// Mentions completes an @ mention from the stored lists.
func (s *Service) Mentions(query string) []Mention {
	found, query := []Mention{}, strings.ToLower(query)
	for _, srv := range s.enabled() {
		for _, each := range srv.Resources {
			if value := srv.name + ":" + each.URI; len(found) < maxCompletions && strings.Contains(strings.ToLower(value+" "+each.Name), query) {
				found = append(found, Mention{Value: value, Name: each.Name})
			}
		}
	}
	return found
}

// mentioned finds the resource that a match of message.Mention names: one that is listed, or any address with a scheme.
func mentioned(servers []server, match []string) (_ server, uri string, found bool) {
	for _, srv := range servers {
		for _, typed := range []string{match[1] + match[2], message.MentionedName(match)} {
			if len(typed) <= len(srv.name) || !srv.Reads || !strings.EqualFold(typed[:len(srv.name)+1], srv.name+":") {
				continue
			}
			if uri = typed[len(srv.name)+1:]; slices.ContainsFunc(srv.Resources, func(each resource) bool { return each.URI == uri }) {
				return srv, uri, true
			}
		}
		if strings.Contains(uri, ":") {
			return srv, uri, true
		}
	}
	return server{}, "", false
}

// WithoutMentions leaves the mentions of files in a text.
func (s *Service) WithoutMentions(text string) string {
	servers := s.enabled()
	return message.Mention.ReplaceAllStringFunc(text, func(whole string) string {
		if _, _, found := mentioned(servers, message.Mention.FindStringSubmatch(whole)); found {
			return ""
		}
		return whole
	})
}

// attach adds the resources that a message mentions, and refuses it when one cannot be had.
// It does not pass the gate, so it is for what the owner has typed.
func (s *Service) attach(ctx context.Context, session agent.Session, posted *message.Message) error {
	servers, met := s.enabled(), map[string]bool{}
	if len(servers) == 0 || !ownersFolder(session) || posted.Role != message.User || posted.Via != "" {
		return nil
	}
	for _, match := range message.Mention.FindAllStringSubmatch(posted.Text(), -1) {
		srv, uri, found := mentioned(servers, match)
		name := srv.name + ":" + uri
		if !found || met[name] {
			continue
		}
		if met[name] = true; len(met) > maxMentions {
			return fault.New(fault.Invalid, "The message mentions more than %d resources.", maxMentions).Fix("Send some of them in another.")
		}
		if strings.Contains(uri, "{") && slices.ContainsFunc(srv.Resources, func(each resource) bool { return each.URI == uri }) {
			return fault.New(fault.Invalid, "@%s is a pattern.", name).Fix("Put a value in the place of each {name}.")
		}
		parts, err := s.fetch(ctx, session, srv, func(ctx context.Context, session *sdk.ClientSession) (r rendering, err error) {
			result, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
			if err != nil {
				return r, err
			}
			for _, each := range result.Contents {
				r.add(&sdk.EmbeddedResource{Resource: each})
			}
			return r, nil
		})
		if err != nil {
			return fault.New(fault.KindOf(err), "@%s cannot be attached. %v", safetext.Line(name, 200), err)
		}
		parts[0].Source = safetext.Line(name, 200)
		parts[0].Text = fmt.Sprintf("The resource %s. %s%s", safetext.Quoted(name, 400), preface, parts[0].Text)
		posted.Parts = append(posted.Parts, parts...)
	}
	return nil
}
