package spend

import (
	"database/sql"
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

type ledger struct {
	*Service
	t testing.TB
}

func newLedger(t testing.TB) ledger {
	base := testkit.NewBase(t)
	return ledger{&Service{Base: base.Base}, t}
}

func (l ledger) charge(session int64, payer, model string, cost any, at time.Time) {
	testkit.Check(l.t, l.DB.Exec(`INSERT INTO spend (session, payer, model, input, output, cache_read, cache_write, cost, created_at)
		VALUES (?, ?, ?, 100, 10, 20, 3, ?, ?)`, session, payer, model, cost, at.UnixMilli()))
}

func costs(shares []Share) (lines []string) {
	for _, share := range shares {
		lines = append(lines, fmt.Sprintf("%s %d", share.Name, share.Sum.Cost))
	}
	return lines
}

func TestAReportDividesOneTotalFourWays(t *testing.T) {
	l, now := newLedger(t), time.Date(2026, 5, 2, 12, 0, 0, 0, time.UTC)
	testkit.Check(t, l.DB.Exec(`INSERT INTO sessions (id, parent, relation, title, kind, folder, phone, model, thinking, mode, created_at, updated_at)
		SELECT *, '', '', '', '', '', '', 0, 0 FROM (VALUES (1, NULL, '', 'Parent'), (2, 1, 'subagent', 'scout'), (3, 1, 'linked', 'Peer'));
		INSERT INTO people (id, name, role, created_at) VALUES ('p1', 'Ann', 'removed', 0)`))
	l.charge(1, "owner", "big", 100, now)
	l.charge(2, "p1", "small", 20, now.AddDate(0, 0, -1))
	l.charge(3, "", "unknown", nil, now)
	l.charge(8, "owner", "big", 1, now)
	l.charge(9, "owner", "big", 2, now)
	l.charge(1, "owner", "old", 5000, now.AddDate(0, 0, -3))

	report := testkit.Must(l.Report(t.Context(), now, 3))(t)
	testkit.Equal(t, report.Total, Sum{Cost: 123, Requests: 5, Unpriced: 1, Input: 615, Cached: 100, Output: 50})
	testkit.Equal(t, costs(report.Days), []string{"Apr 30 0", "May 1 20", "May 2 103"})
	testkit.Equal(t, costs(report.Sessions), []string{"Parent 120", "Deleted sessions 3", "Peer 0"})
	testkit.Equal(t, costs(report.Models), []string{"big 103", "small 20", "unknown 0"})
	testkit.Equal(t, report.Models[2].Sum.Unpriced, 1)
	testkit.Equal(t, costs(report.People), []string{"You 103", "Ann (removed) 20"})

	testkit.Check(t, l.SetPersonLimit("p1", Limit{sql.NullInt64{Valid: true}}))
	testkit.Equal(t, testkit.Must(l.Payers(t.Context()))(t), []Payer{{ID: "owner", Name: "You"}, {ID: "p1", Name: "Ann (removed)", Removed: true, Limit: new(int64)}})
	_, err := l.Report(t.Context(), now, 1_000_000)
	testkit.Fault(t, err, fault.Invalid, "366")
}

// Santiago and Havana change their clocks at midnight, and Lord Howe by half an hour.
func TestEveryChargeFallsOnItsLocalDay(t *testing.T) {
	l, first := newLedger(t), time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	const halfHours = 360 * 48
	l.fill(halfHours, first, 30*time.Minute)
	for _, name := range []string{"Europe/Berlin", "America/Santiago", "America/Havana", "Asia/Beirut", "Australia/Lord_Howe"} {
		zone := testkit.Must(time.LoadLocation(name))(t)
		want, got := map[string]int64{}, map[string]int64{}
		for n := range time.Duration(halfHours) {
			want[first.Add(n*30*time.Minute).In(zone).Format(time.DateOnly)]++
		}
		for _, day := range testkit.Must(l.Report(t.Context(), time.Date(2026, 12, 31, 12, 0, 0, 0, zone), 366))(t).Days {
			if day.Sum.Requests > 0 {
				got[day.ID] = day.Sum.Requests
			}
		}
		testkit.Equal(t, got, want)
	}
}

// fill adds charges at a steady pace, a hundred to a session.
func (l ledger) fill(count int, first time.Time, step time.Duration) {
	testkit.Check(l.t, l.DB.Exec(`WITH RECURSIVE each (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM each WHERE n + 1 < ?)
		INSERT INTO spend (session, payer, model, input, output, cache_read, cache_write, cost, created_at)
		SELECT n / 100 + 1, 'owner', 'model-' || (n % 3), 100, 10, 0, 0, 450000, ? + n * ? FROM each`, count, first.UnixMilli(), step.Milliseconds()))
}

func BenchmarkSpendReport(b *testing.B) {
	now := time.Date(2026, 5, 2, 23, 59, 0, 0, time.UTC)
	for _, size := range []struct{ inside, before int }{{10_000, 0}, {10_000, 990_000}, {1_000_000, 0}} {
		b.Run(fmt.Sprintf("%d in 30 days, %d before", size.inside, size.before), func(b *testing.B) {
			l := newLedger(b)
			l.fill(size.before, now.AddDate(-1, 0, 0), time.Second)
			l.fill(size.inside, now.AddDate(0, 0, -29), 29*24*time.Hour/time.Duration(size.inside))
			for b.Loop() {
				testkit.Equal(b, testkit.Must(l.Report(b.Context(), now, 30))(b).Total.Requests, int64(size.inside))
			}
		})
	}
}
