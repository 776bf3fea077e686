package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

const usage = "[merge|apply|keep] [resolve] [trusted]"

func (s *Service) commands(of agent.Session) []agent.SlashCommand {
	t, found := s.find(of.Folder)
	if !found || of.ID == 0 {
		return nil
	}
	return []agent.SlashCommand{{Name: "worktree", Usage: usage, Description: "Show the worktree, or bring its work back",
		Run: func(ctx context.Context, arguments string) (result agent.CommandResult, err error) {
			words := strings.Fields(strings.ToLower(arguments))
			if len(words) == 0 {
				result.Reply = fmt.Sprintf("The session works on the branch %s of %s, in %s.", t.branch, t.project, t.path)
				return result, nil
			}
			if slices.ContainsFunc(words[1:], func(word string) bool { return word != "resolve" && word != "trusted" }) {
				return result, fault.New(fault.Invalid, "/worktree does not take %q.", arguments).Fix("Use /worktree %s.", usage)
			}
			request := Request{Session: of.ID, Way: words[0], Trusted: slices.Contains(words, "trusted")}
			if slices.Contains(words, "resolve") {
				ask, err := s.Mark(ctx, request)
				return agent.CommandResult{Post: new(message.New(message.User, ask))}, err
			}
			result.Reply, err = s.Bring(ctx, request)
			return result, err
		}}}
}
