package telegram

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
)

// maxParts is the most messages that a command or a diff may fill. A longer one can be allowed only in the window.
const maxParts = 8

// What a button does. An option's button has its number instead, and a grant's its scope.
const (
	nothing   = "-"
	allow     = "allow"
	deny      = "deny"
	awaitCode = "code"
	// These two act on the message that their own message quotes.
	useAsCode     = "secret"
	sendAsMessage = "message"
)

var scopeWords = map[string]string{guard.ScopeSession: "for this session", guard.ScopeFolder: "for this folder", guard.ScopeAlways: "everywhere"}

func button(label, ask, action string) models.InlineKeyboardButton {
	return models.InlineKeyboardButton{Text: label, CallbackData: ask + ":" + action}
}

func takesSecret(q *agent.Question) bool {
	return q != nil && q.Kind == agent.Authorisation && q.Capability != "permission"
}

// request words an approval for one chat. The buttons come last, under all that they decide.
func (g *gateway) request(ctx context.Context, reader account, id string, approval guard.Approval) []outgoing {
	heading := placeOf(approval.Session, approval.Title)
	if asker, err := g.People.Get(ctx, approval.Requester); err == nil && asker.ID != reader.person {
		heading += ", working for " + asker.Name + ","
	}
	may := func(answer guard.Answer) bool { return g.People.MayAnswer(ctx, reader.person, approval, answer) == nil }
	var body text
	var buttons keyboard
	var picture []byte
	switch q := approval.Effect.Question; {
	case !may(guard.Answer{Allow: true}):
		// Neither the diff nor the screen: they may show what is the owner's.
		body = lines(bold(heading+" waits for the owner"), plain(approval.Summary))
		buttons = keyboard{{button("Deny", id, deny)}}
	case q == nil:
		body, buttons = wordCall(heading, id, approval, slices.Contains(approval.Scopes, guard.ScopeSession) && may(guard.Answer{Allow: true, Scope: guard.ScopeSession}))
	default:
		body, buttons = wordQuestion(heading, id, q)
		picture = q.Picture
	}
	messages := messagesTo(reader.chat, approval.Session, body)
	if len(picture) > 0 {
		if len(body.split(maxCaption)) > 1 {
			messages = append(messagesTo(reader.chat, approval.Session, plain("The phone's screen")), messages...)
		}
		messages[0].Picture = id
	}
	for i := range messages {
		messages[i].ask = id
	}
	messages[len(messages)-1].Buttons = buttons
	return messages
}

func wordCall(heading, id string, approval guard.Approval, grantable bool) (text, keyboard) {
	effect, place := approval.Effect, "In "+approval.Folder
	if effect.Kind == agent.DeviceCommand {
		place = "On the phone"
	} else if effect.Kind == agent.Network {
		place += "\nHost: " + effect.Target
	} else if effect.Path != "" {
		place = "File: " + effect.Path
	}
	head := lines(bold(heading+" needs your approval"), plain(safetext.Printable(approval.Reason)), plain(safetext.Printable(place)))
	whole := cmp.Or(effect.Command, effect.Diff, approval.Call.Name+" "+approval.Call.Arguments)
	body := lines(head, block(safetext.Printable(whole)), plain(safetext.Printable(strings.Join(approval.Notes(), "\n"))))
	if len(body.split(maxText)) > maxParts {
		return lines(head, plain(approval.Summary), plain("It is too long to show here, so it can be allowed only in the window.")), keyboard{{button("Deny", id, deny)}}
	}
	grant := func(scope string) []models.InlineKeyboardButton {
		return []models.InlineKeyboardButton{button("Allow "+scopeWords[scope], id, scope)}
	}
	buttons := keyboard{{button("Allow", id, allow), button("Deny", id, deny)}}
	switch {
	case grantable && effect.Kind == agent.Network:
		buttons = keyboard{grant(guard.ScopeSession), grant(guard.ScopeFolder), grant(guard.ScopeAlways), {button("Deny", id, deny)}}
	case grantable && effect.Kind == agent.Phone:
		buttons = keyboard{grant(guard.ScopeSession), {button("Deny", id, deny)}}
	case grantable:
		buttons = append(buttons, grant(guard.ScopeSession))
	}
	return body, buttons
}

func wordQuestion(heading, id string, q *agent.Question) (text, keyboard) {
	words := plain(safetext.Printable(q.Text))
	if q.From != "" {
		words = lines(plain(q.From+":"), words)
	}
	switch q.Kind {
	case agent.Confirmation:
		return lines(bold(heading+" needs your confirmation"), words, block(safetext.Printable(q.Subject))), keyboard{{button("Confirm", id, allow), button("Deny", id, deny)}}
	case agent.Inquiry:
		body, buttons := lines(bold(heading+" asks"), words), keyboard{}
		for i, option := range q.Options { // A button shows only the start of a long one.
			body = lines(body, plain("• "+option))
			buttons = append(buttons, []models.InlineKeyboardButton{button(safetext.Line(option, 60), id, strconv.Itoa(i))})
		}
		advice := "Reply to this message to answer in your own words."
		if q.Hidden {
			advice = "This is a secret, so answer in the window. A reply to this message works too, but stays in Telegram."
		}
		return lines(body, plain(advice)), append(buttons, []models.InlineKeyboardButton{button("Skip", id, deny)})
	}
	body := lines(bold(heading+" needs your authorisation ("+q.Capability+")"), words)
	buttons := keyboard{{button("Approve", id, allow), button("Reject", id, deny)}}
	if takesSecret(q) {
		body = lines(body, plain("You can also reply to this message with a code, a password, a file or a location. What you send passes through Telegram."))
		buttons = append(buttons, []models.InlineKeyboardButton{button("Send a code or password", id, awaitCode)})
	}
	return body, buttons
}
