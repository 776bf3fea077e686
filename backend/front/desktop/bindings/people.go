package bindings

import (
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/feature/telegram"
)

// People is Menu → People and Telegram.
type People struct{ Deps }

// List returns the invited people.
func (p *People) List() ([]people.Member, error) { return p.app.People.List(p.ctx) }

// Rename changes what a person is called.
func (p *People) Rename(id, name string) error { return p.app.People.Rename(p.ctx, id, name) }

// SetRole makes a person a guest or a viewer.
func (p *People) SetRole(id, role string) error {
	return p.app.Sharing.SetRole(p.ctx, id, people.Role(role))
}

// Remove ends a person's access and their work.
func (p *People) Remove(id string) error { return p.app.Sharing.Remove(p.ctx, id) }

// ShareSession shares a session with a person, or takes it back.
func (p *People) ShareSession(id string, session int64, shared bool) error {
	return p.app.Sharing.ShareSession(p.ctx, id, session, shared)
}

// SharePhone shares a phone with a person, or takes it back.
func (p *People) SharePhone(id, serial string, shared bool) error {
	return p.app.Sharing.SharePhone(p.ctx, id, serial, shared)
}

// ShareExtension shares a drop-in with a person, or takes it back.
func (p *People) ShareExtension(id, name string, shared bool) error {
	return p.app.Extensions.Share(p.ctx, id, name, shared)
}

// Invite makes a code and its link. The role "owner" links the owner's own account.
func (p *People) Invite(role string) (telegram.Invite, error) {
	return p.app.Telegram.Invite(people.Role(role))
}

// Invited lists the invitations that stand.
func (p *People) Invited() []people.Invitation { return p.app.People.Invited() }

// LimitInvitation takes dollars as they were typed; "" removes the limit.
func (p *People) LimitInvitation(id, dollars string) error {
	limit, err := spend.ParseLimit(dollars)
	if err != nil {
		return err
	}
	return p.app.People.LimitInvitation(id, limit)
}

// Revoke ends an invitation.
func (p *People) Revoke(id string) { p.app.People.Revoke(id) }

// Bot is the state of the Telegram bot.
func (p *People) Bot() (telegram.Status, error) { return p.app.Telegram.Status(p.ctx) }

// Connect checks a bot's token and starts the bot.
func (p *People) Connect(token string) error { return p.app.Telegram.Connect(p.ctx, token) }

// Retry starts the bot afresh.
func (p *People) Retry() { p.app.Telegram.Retry() }

// Disconnect stops the bot and deletes its token.
func (p *People) Disconnect() error { return p.app.Telegram.Disconnect(p.ctx) }

// Unlink ends the access of the owner's own Telegram account.
func (p *People) Unlink() error { return p.app.Telegram.Unlink() }
