package task

import (
	"context"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/intent"
	"sidepocket/backend/feature/phone/screen"
)

const openDescription = "Go straight to a page, filled in. It never sends or calls. Each kind with its target; text: " +
	"link URL. settings wifi, bluetooth, display, battery... dial number. message number; body. contact number; name. " +
	"alarm 07:30; label. timer 10m; label. event 2027-01-31 14:00; title. map place. camera. downloads."

type openArgs struct {
	Kind   string `json:"kind"`
	Target string `json:"target,omitempty"`
	Text   string `json:"text,omitempty"`
	flagged
}

func (a openArgs) aim(*screen.View) (move, error) {
	wanted, err := intent.New(a.Kind, a.Target, a.Text)
	return move{
		what: "Open " + safetext.Quoted(a.Target, safetext.DefaultMax), done: wanted.Done, final: a.Irreversible, anywhere: true,
		sequence: func(ctx context.Context, p *policy) (string, error) {
			return wanted.Done, p.Lease.Phone().Open(ctx, wanted)
		},
	}, err
}
