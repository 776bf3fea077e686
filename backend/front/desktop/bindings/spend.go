package bindings

import (
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/spend"
)

// Spend is Menu → Spend.
type Spend struct{ Deps }

// SetSessionLimit takes dollars as they were typed; "" removes the limit.
func (s *Spend) SetSessionLimit(id int64, dollars string) error {
	limit, err := spend.ParseLimit(dollars)
	if err != nil {
		return err
	}
	return s.app.Spend.SetSessionLimit(id, limit)
}

// SetPersonLimit is SetSessionLimit for all that a person pays.
func (s *Spend) SetPersonLimit(person, dollars string) error {
	limit, err := spend.ParseLimit(dollars)
	if err != nil {
		return err
	}
	return s.app.Spend.SetPersonLimit(person, limit)
}

// Report covers the last days, in the owner's time zone.
func (s *Spend) Report(days int) (spend.Report, error) {
	return s.app.Spend.Report(s.ctx, s.app.Clock.Now().In(s.app.Workspace.Location(agent.Owner)), days)
}

// Payers lists the people, with what they have paid and their limits.
func (s *Spend) Payers() ([]spend.Payer, error) { return s.app.Spend.Payers(s.ctx) }
