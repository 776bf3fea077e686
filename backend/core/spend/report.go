package spend

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/people/peopledb"
	"sidepocket/backend/core/session/sessiondb"
)

const longestPeriod = 366

// Sum adds up requests. Cost is in billionths of a dollar, and leaves out the Unpriced ones.
type Sum struct {
	Cost     int64 `json:"cost"`
	Requests int64 `json:"requests"`
	Unpriced int64 `json:"unpriced"`
	// Input includes the Cached tokens, which were read from the provider's cache.
	Input  int64 `json:"input"`
	Cached int64 `json:"cached"`
	Output int64 `json:"output"`
}

func (s Sum) plus(t Sum) Sum {
	return Sum{s.Cost + t.Cost, s.Requests + t.Requests, s.Unpriced + t.Unpriced, s.Input + t.Input, s.Cached + t.Cached, s.Output + t.Output}
}

// Share is the part of a period's spend that falls to one day, session, model or person.
type Share struct {
	// ID is a date, a session's id, a model's ref or a person's id. It is "" for the sessions that are gone.
	ID   string `json:"id"`
	Name string `json:"name"`
	Sum  Sum    `json:"sum"`
}

// Report is a period's spend, divided four ways. Days run oldest first, and the others dearest first.
type Report struct {
	Total    Sum     `json:"total"`
	Days     []Share `json:"days"`
	Sessions []Share `json:"sessions"`
	Models   []Share `json:"models"`
	People   []Share `json:"people"`
}

// Report covers the last days by the calendar of now's zone, today included. It reads no charge outside them.
func (s *Service) Report(ctx context.Context, now time.Time, days int) (report Report, err error) {
	if days < 1 || days > longestPeriod {
		return report, fault.New(fault.Invalid, "A report cannot cover %d days.", days).Fix("Choose from 1 to %d.", longestPeriod)
	}
	sessions, models, payers := map[int64]Sum{}, map[string]Sum{}, map[string]Sum{}
	for offset := 1 - days; offset <= 0; offset++ {
		start := startOfDay(now, offset)
		day := Share{ID: start.Format(time.DateOnly), Name: start.Format("Jan 2")}
		_, err := store.All(ctx, s.DB, func(row store.Row) (sum Sum, err error) {
			var session int64
			var model, payer string
			err = row.Scan(&session, &model, &payer, &sum.Cost, &sum.Requests, &sum.Unpriced, &sum.Input, &sum.Cached, &sum.Output)
			payer = cmp.Or(payer, agent.Owner)
			day.Sum, sessions[session], models[model], payers[payer] = day.Sum.plus(sum), sessions[session].plus(sum), models[model].plus(sum), payers[payer].plus(sum)
			return sum, err
		}, `SELECT session, model, payer, ifnull(sum(cost), 0), count(*), count(*) - count(cost), sum(input + cache_read + cache_write), sum(cache_read), sum(output)
			FROM spend INDEXED BY spend_by_time WHERE created_at >= ? AND created_at < ? GROUP BY session, model, payer`,
			start.UnixMilli(), startOfDay(now, offset+1).UnixMilli())
		if err != nil {
			return report, err
		}
		report.Days, report.Total = append(report.Days, day), report.Total.plus(day.Sum)
	}
	people, err := s.Payers(ctx)
	if err != nil {
		return report, err
	}
	names := map[string]string{}
	for _, person := range people {
		names[person.ID] = person.Name
	}
	report.Models, report.People = ranked(models, nil), ranked(payers, names)
	report.Sessions, err = s.bySession(ctx, sessions)
	return report, err
}

// startOfDay is the first instant of the day that lies offset days from now's.
func startOfDay(now time.Time, offset int) time.Time {
	year, month, day := time.Date(now.Year(), now.Month(), now.Day()+offset, 0, 0, 0, 0, time.UTC).Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, now.Location())
	if start.Day() != day {
		// Where daylight saving skips midnight, the day begins with the jump.
		_, start = start.ZoneBounds()
	}
	return start
}

// bySession counts a subagent with its parent, and all the deleted sessions as one.
func (s *Service) bySession(ctx context.Context, sums map[int64]Sum) ([]Share, error) {
	ids, _ := json.Marshal(slices.AppendSeq([]int64{}, maps.Keys(sums))) // Numbers always encode.
	rolled, names := map[string]Sum{}, map[string]string{"": "Deleted sessions"}
	_, err := store.All(ctx, s.DB, func(row store.Row) (id int64, err error) {
		var head int64
		var title string
		err = row.Scan(&id, &head, &title)
		key := strconv.FormatInt(head, 10)
		rolled[key], names[key] = rolled[key].plus(sums[id]), title
		delete(sums, id)
		return id, err
	}, `SELECT id, head, title FROM `+sessiondb.Heads+` WHERE id IN (SELECT value FROM json_each(?))`, string(ids))
	for _, sum := range sums {
		rolled[""] = rolled[""].plus(sum)
	}
	return ranked(rolled, names), err
}

func ranked(sums map[string]Sum, names map[string]string) []Share {
	shares := make([]Share, 0, len(sums))
	for id, sum := range sums {
		shares = append(shares, Share{ID: id, Name: cmp.Or(names[id], id), Sum: sum})
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Sum.Cost, a.Sum.Cost), cmp.Compare(b.Sum.Input, a.Sum.Input), cmp.Compare(a.ID, b.ID))
	})
	return shares
}

// Payer is a person with all that they have ever paid, and their limit, in billionths of a dollar.
type Payer struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Removed bool   `json:"removed"`
	Spent   int64  `json:"spent"`
	Limit   *int64 `json:"limit,omitempty"`
}

// Payers lists the owner, as "You", and then everyone who has been invited. A removed person's name says so.
func (s *Service) Payers(ctx context.Context) ([]Payer, error) {
	return store.All(ctx, s.DB, func(row store.Row) (p Payer, err error) {
		err = row.Scan(&p.ID, &p.Name, &p.Removed, &p.Spent, &p.Limit)
		return p, err
	}, `SELECT id, name || iif(role = 'removed', ' (removed)', ''), role = 'removed', ifnull(spent, 0), spend_limit
		FROM (SELECT ?1 AS id, 'You' AS name, '' AS role UNION ALL SELECT id, name, role FROM `+peopledb.Invited+`) LEFT JOIN payers USING (id)
		ORDER BY id != ?1, name COLLATE NOCASE, id`, agent.Owner)
}
