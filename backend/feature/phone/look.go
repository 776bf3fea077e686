package phone

import (
	"context"
	"strings"

	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/feature/phone/task"
)

// Snapshot is a screen as a model gets it.
type Snapshot struct {
	// List is the elements, one a line, or the reason that there are none.
	List string
	// Picture is the marked JPEG. It is nil when the phone gave none.
	Picture []byte
}

// Look reads a phone, which is chosen as for a task.
func (s *Service) Look(ctx context.Context, serial string) (Snapshot, error) {
	view, err := s.view(ctx, serial)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{List: view.List(screen.MaxLabels)}
	if view.NoTree != "" {
		snapshot.List = "There is no element list: " + strings.TrimSuffix(view.NoTree, ".") + ".\n"
	}
	if view.Frame != nil {
		snapshot.Picture = view.Marked()
	}
	return snapshot, nil
}

func (s *Service) view(ctx context.Context, serial string) (*screen.View, error) {
	serial, err := s.Choose(ctx, serial)
	if err != nil {
		return nil, err
	}
	s.mindScreenReader(ctx, serial, 0)
	view, err := s.phone(serial).Observe(ctx)
	if err != nil {
		return nil, explainLoss(err)
	}
	s.Secrets.Mask(serial, view)
	return view, nil
}

// Show reads a phone for a driver. Like Look, it does not wait for the phone's turn.
func (s *Service) Show(ctx context.Context, serial string) (task.Shown, error) {
	view, err := s.view(ctx, serial)
	if err != nil {
		return task.Shown{}, err
	}
	return task.Show(view), nil
}

// Apps lists the packages that can be launched on a phone, which is chosen as for a task.
func (s *Service) Apps(ctx context.Context, serial string) ([]string, error) {
	serial, err := s.Choose(ctx, serial)
	if err != nil {
		return nil, err
	}
	apps, err := s.phone(serial).Apps(ctx)
	return apps, explainLoss(err)
}

// Screenshot takes an unmarked JPEG of a phone, which is chosen as for a task.
func (s *Service) Screenshot(ctx context.Context, serial string) ([]byte, error) {
	serial, err := s.Choose(ctx, serial)
	if err != nil {
		return nil, err
	}
	picture, err := s.phone(serial).Screenshot(ctx)
	return picture, explainLoss(err)
}
