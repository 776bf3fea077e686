package phone

import (
	"context"
	"strings"

	"sidepocket/backend/phone/adb"
	"sidepocket/backend/phone/android"
	"sidepocket/backend/phone/screen"
)

// Sight is a screen as a model gets it.
type Sight struct {
	// List is the elements, one a line, or the reason that there are none.
	List string
	// Picture is the marked JPEG. It is nil when the phone gave none.
	Picture []byte
}

// Look reads a phone, which is chosen as for a task.
func (s *Service) Look(ctx context.Context, serial string) (Sight, error) {
	view, err := s.view(ctx, serial)
	if err != nil {
		return Sight{}, err
	}
	sight := Sight{List: view.List()}
	if view.NoTree != "" {
		sight.List = "There is no element list: " + strings.TrimSuffix(view.NoTree, ".") + ".\n"
	}
	if view.Frame != nil {
		sight.Picture = view.Marked()
	}
	return sight, nil
}

func (s *Service) view(ctx context.Context, serial string) (*screen.View, error) {
	serial, err := s.choose(ctx, serial)
	if err != nil {
		return nil, err
	}
	view, err := s.phone(serial).Observe(ctx)
	if adb.Lost(err) {
		return nil, android.Unsteady(err)
	} else if err != nil {
		return nil, err
	}
	s.Secrets.Mask(serial, view)
	return view, nil
}
