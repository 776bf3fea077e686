package rules

import "sidepocket/backend/core/agent"

// judgeOutside judges a call to a site, a server or a phone, whose effects cannot be seen from here.
// Plan mode asks about a target as Ask mode does: even a look can carry the folder's text away.
func judgeOutside(mode agent.Mode, effect agent.Effect) Verdict {
	switch {
	case mode == agent.Plan && !effect.Looks:
		return blockedByPlan("")
	case effect.Private && effect.Kind == agent.Visit:
		return Verdict{Decision: Ask, Reason: "The site " + quote(effect.Target) + " is on this computer or your own network.", Grantable: true, ReadOnly: effect.Looks}
	case effect.Private:
		return Verdict{Decision: Ask, Reason: "A command wants to reach " + quote(effect.Target) + ", on your own network.", Grantable: true}
	case mode == agent.Auto || (effect.Kind == agent.Visit && effect.Target == ""):
		return Verdict{Decision: Allow, ReadOnly: effect.Looks}
	}
	reason := "The MCP tool " + quote(effect.Target) + " has not been allowed yet."
	switch effect.Kind {
	case agent.Visit:
		reason = "The site " + quote(effect.Target) + " is new to this session."
	case agent.Phone:
		reason = "The agent would see what the phone " + quote(effect.Target) + " shows, and could use its apps and open any site on it."
	case agent.Network:
		reason = "A command wants to reach " + quote(effect.Target) + ", and could send it what the folder holds."
	}
	return Verdict{Decision: Ask, Reason: reason, Grantable: true, ReadOnly: effect.Looks}
}
