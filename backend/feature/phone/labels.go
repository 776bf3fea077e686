package phone

import (
	"context"
	"maps"
	"slices"
	"time"

	"sidepocket/backend/feature/phone/android"
)

// labelsLast is how long it may take to notice that an app was renamed, or the phone's language changed.
const labelsLast = 7 * 24 * time.Hour

// labelList is what a phone called its apps. One that it did not name has "".
type labelList struct {
	Until  int64             `json:"until"`
	Labels map[string]string `json:"labels"`
}

// labelsOf gives the apps' labels, by package. Reading them takes seconds, so they are kept until there is a new app.
func (s *Service) labelsOf(ctx context.Context, serial string, phone *android.Phone, apps []string) map[string]string {
	now, kept := s.options.Clock.Now(), s.labels.Get()[serial]
	if kept.Until > now.UnixMilli() && !slices.ContainsFunc(apps, func(app string) bool { _, known := kept.Labels[app]; return !known }) {
		return kept.Labels
	}
	read, asked := phone.Labels(ctx)
	if !asked {
		return kept.Labels
	}
	// A phone that failed to answer is not asked with every task either.
	fresh := labelList{Until: now.Add(labelsLast).UnixMilli(), Labels: map[string]string{}}
	if len(read) == 0 {
		fresh.Until, read = now.Add(time.Hour).UnixMilli(), kept.Labels
	}
	for _, app := range apps {
		fresh.Labels[app] = read[app]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]labelList{}
	maps.Copy(all, s.labels.Get())
	maps.DeleteFunc(all, func(_ string, list labelList) bool { return list.Until < now.UnixMilli() })
	all[serial] = fresh
	_ = s.labels.Set(all) // They are read again next time.
	return fresh.Labels
}
