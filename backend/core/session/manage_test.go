package session

import (
	"database/sql"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func TestASessionIsPinnedOrArchivedButNotBoth(t *testing.T) {
	s := newRunner(t).sessions
	testkit.Check(t, s.DB.Write(func(tx *sql.Tx) error {
		_, err := insertSession(tx, Session{}, 0)
		return err
	}))
	for _, step := range []struct {
		change               func(int64, bool) error
		to, pinned, archived bool
	}{
		{s.Pin, true, true, false},
		{s.Archive, false, true, false},
		{s.Archive, true, false, true},
		{s.Pin, false, false, true},
		{s.Pin, true, true, false},
		{s.Pin, false, false, false},
	} {
		testkit.Check(t, step.change(1, step.to))
		now := testkit.Must(s.Get(t.Context(), 1))(t)
		testkit.Equal(t, []bool{now.Pinned, now.Archived}, []bool{step.pinned, step.archived})
	}
	testkit.Equal(t, fault.KindOf(s.Pin(2, true)), fault.NotFound)
}
