package people

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/testkit"
)

func newService(t *testing.T) *Service {
	base := testkit.NewBase(t)
	return &Service{Base: base.Base}
}

func redeem(s *Service, code, sender string) (Person, error) {
	return s.Redeem(code, sender, sender, func(*sql.Tx, Person) error { return nil })
}

func invite(t *testing.T, s *Service, role Role) string { return testkit.Must(s.Invite(role))(t).Code }

func refused(t *testing.T, s *Service, code, sender string) {
	t.Helper()
	_, err := redeem(s, code, sender)
	testkit.Fault(t, err, fault.Refused, "lets nobody in")
}

func TestAnInvitationLetsOnePersonInWhileItStands(t *testing.T) {
	s := newService(t)
	code, late := invite(t, s, Viewer), invite(t, s, Guest)
	taken := errors.New("the account is linked already")
	_, err := s.Redeem(code, "ana", "Ana", func(*sql.Tx, Person) error { return taken })
	testkit.Equal(t, err, taken)
	testkit.Equal(t, len(testkit.Must(s.List(t.Context()))(t)), 0)

	ana := testkit.Must(redeem(s, strings.NewReplacer("-", " ", "o", "0", "i", "1").Replace(strings.ToLower(code)), "Ana"))(t)
	testkit.Equal(t, testkit.Must(s.Get(t.Context(), ana.ID))(t), Person{ID: ana.ID, Name: "Ana", Role: Viewer})
	refused(t, s, code, "ben")
	testkit.Check(t, s.Clock.Sleep(t.Context(), Validity))
	refused(t, s, late, "ben")
}

func TestWrongCodesShutOutTheirSenderAndThenEndTheInvitation(t *testing.T) {
	const wrong = "AAAA-AAAA-AAAA"
	s := newService(t)
	code := invite(t, s, Guest)
	for range maxMissesEach {
		refused(t, s, wrong, "ana")
	}
	refused(t, s, code, "ana")
	testkit.Must(redeem(s, code, "ben"))(t)

	code = invite(t, s, Guest)
	for i := range maxMissesInAll {
		refused(t, s, wrong, fmt.Sprint(i))
	}
	refused(t, s, code, "cy")
	testkit.Must(redeem(s, invite(t, s, Guest), "ana"))(t)
}

func TestWhoMayAnswerWhat(t *testing.T) {
	s := newService(t)
	join := func(role Role) string { return testkit.Must(redeem(s, invite(t, s, role), "someone"))(t).ID }
	guest, other, viewer, outsider := join(Guest), join(Guest), join(Viewer), join(Guest)
	testkit.Check(t, s.DB.Exec(`INSERT INTO sessions (id, kind, title, folder, phone, model, thinking, mode, created_at, updated_at) VALUES (1, '', '', '', '', '', '', '', 0, 0);
		INSERT INTO session_shares (session, person) VALUES (1, ?), (1, ?), (1, ?)`, guest, other, viewer))
	yes, inquiry := guard.Answer{Allow: true}, &agent.Question{Kind: agent.Inquiry}
	for name, c := range map[string]struct {
		person   string
		question *agent.Question
		answer   guard.Answer
		want     fault.Kind
	}{
		"the owner allows":        {agent.Owner, nil, yes, ""},
		"a guest allows":          {guest, nil, yes, fault.Refused},
		"a guest denies":          {other, nil, guard.Answer{}, ""},
		"a viewer denies":         {viewer, nil, guard.Answer{}, fault.Refused},
		"an outsider denies":      {outsider, nil, guard.Answer{}, fault.NotFound},
		"their own question":      {guest, inquiry, yes, ""},
		"another's question":      {other, inquiry, yes, fault.Refused},
		"with the owner's file":   {guest, inquiry, guard.Answer{Allow: true, File: "notes.txt"}, fault.Refused},
		"their own code":          {guest, &agent.Question{Kind: agent.Authorisation, Capability: "sms"}, yes, ""},
		"a payment in their work": {guest, &agent.Question{Kind: agent.Authorisation, Capability: "payment"}, yes, fault.Refused},
	} {
		approval := guard.Approval{Session: 1, Requester: guest, Effect: agent.Effect{Question: c.question}}
		if err := s.MayAnswer(t.Context(), c.person, approval, c.answer); fault.KindOf(err) != c.want {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAnInvitationCarriesASpendLimit(t *testing.T) {
	s := newService(t)
	for name, dollars := range map[string]string{"Ana": "", "Ben": "0.50", "Cy": "none"} {
		invitation := testkit.Must(s.Invite(Guest))(t)
		if dollars != "" {
			testkit.Check(t, s.LimitInvitation(invitation.ID, testkit.Must(spend.ParseLimit(dollars))(t)))
		}
		testkit.Must(redeem(s, invitation.Code, name))(t)
		testkit.Fault(t, s.LimitInvitation(invitation.ID, spend.Limit{}), fault.NotFound, "has been used")
	}
	testkit.Must(redeem(s, invite(t, s, Owner), "Kim"))(t)
	limits := map[string]string{}
	for _, payer := range testkit.Must((&spend.Service{Base: s.Base}).Payers(t.Context()))(t) {
		if payer.Limit != nil {
			limits[payer.Name] = spend.Format(*payer.Limit)
		}
	}
	testkit.Equal(t, limits, map[string]string{"Ana": "$5.00", "Ben": "$0.50"})
}
