package model

import (
	"maps"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/model/catalog"
)

// minWindow is less than any request needs, and catches a window that was given in thousands.
const minWindow = 1024

// Override is what a person has set for one model. It wins over every other source; a field that is left out stays as they have it.
type Override struct {
	Window int           `json:"window,omitempty"`
	Vision *bool         `json:"vision,omitempty"`
	Price  *catalog.Cost `json:"price,omitempty"`
}

func (o Override) facts() catalog.Model {
	return catalog.Model{Window: o.Window, Vision: o.Vision, Price: o.Price.Price()}
}

// Overrides returns what the person has set, by provider/modelId.
func (s *Service) Overrides() map[string]Override { return s.overrides.Get() }

// SetOverride replaces what is set for a model. An empty one removes that.
func (s *Service) SetOverride(ref string, override Override) error {
	s.noting.Lock()
	defer s.noting.Unlock()
	all := map[string]Override{}
	maps.Copy(all, s.overrides.Get())
	if all[ref] = override; override == (Override{}) {
		delete(all, ref)
	}
	return s.overrides.Set(all)
}

func checkOverrides(all map[string]Override) error {
	refs := slices.Sorted(maps.Keys(all))
	for _, ref := range refs {
		switch o, name := all[ref], safetext.Quoted(ref, safetext.DefaultMax); {
		case ref != strings.TrimSpace(ref):
			return fault.New(fault.Invalid, "%s has a space around it.", name).Fix("Write it as provider/modelId.")
		case o == (Override{}):
			return fault.New(fault.Invalid, "Nothing is set for %s.", name).Fix("Give it a window, vision or price.")
		case o.Window != 0 && (o.Window < minWindow || o.Window > catalog.MaxWindow):
			return fault.New(fault.Invalid, "%s cannot have a window of %d tokens.", name, o.Window).Fix("Use a number from %d to %d.", minWindow, catalog.MaxWindow)
		case o.Price != nil && o.Price.Price() == nil:
			return fault.New(fault.Invalid, "The price of %s is incomplete, negative or far too high.", name).
				Fix("Give its input and output in dollars per million tokens, and each tier its inputTokensAbove.")
		}
	}
	return checkRefs(refs)
}
