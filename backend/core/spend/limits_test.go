package spend

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func TestLimitsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{"5": "$5.00", " $5.00 ": "$5.00", "2,5": "$2.50", "1,000.25": "$1000.25", ".001": "$0.001", "0": "$0.00", "3 $": "$3.00"} {
		testkit.Equal(t, Format(testkit.Must(ParseLimit(text))(t).Int64), want)
	}
	testkit.Equal(t, testkit.Must(ParseLimit("None"))(t).Valid, false)
	for _, text := range []string{"-1", "NaN", "inf", "1e3", "five", "0x10", "2000000", "$", "0,125", "€5", "1,2,3", "12,34,567", "1,0000", "1.2,3", ",500", "5,"} {
		_, err := ParseLimit(text)
		testkit.Fault(t, err, fault.Invalid, "dollars")
	}
}

func TestAFormattedLimitReadsBack(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		amount := rapid.Int64Range(0, 1e15).Draw(t, "amount")
		if limit, err := ParseLimit(Format(amount)); err != nil || limit.Int64 != amount {
			t.Fatalf("%s became %d (%v)", Format(amount), limit.Int64, err)
		}
	})
}

func TestALimitsNoticeGoesWhenThatLimitIsChanged(t *testing.T) {
	s := &Service{Base: testkit.NewBase(t).Base}
	for _, person := range []string{"ann", "ben"} {
		testkit.Check(t, s.SetPersonLimit(person, testkit.Must(ParseLimit("0"))(t)))
		reached, _ := errors.AsType[Reached](Check(t.Context(), s.DB, 0, person))
		s.Warn(reached)
	}
	testkit.Check(t, s.SetPersonLimit("ann", Limit{}))
	left := testkit.Must(s.Notices.List(t.Context()))(t)
	testkit.Equal(t, []any{len(left), left[0].Topic}, []any{1, topicOf(0, "ben")})
}
