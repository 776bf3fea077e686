package model

import (
	"context"
	"errors"
	"slices"
	"time"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/model/wire"
)

// How long what was read stays good. People change the models of their own servers often, and a new model's price is soon known.
const (
	hostedAge   = 24 * time.Hour
	nearbyAge   = time.Minute
	unpricedAge = time.Hour
	// retryPause follows a reading that nobody asked for, and that failed.
	retryPause = 15 * time.Minute
)

const (
	// refreshTimeout is for a whole reading.
	refreshTimeout = time.Minute
	// listingWait is how long a message waits for a reading that is merely due, which then goes on by itself.
	listingWait = 2 * time.Second
)

// catalogReading names the catalog among the readings. No provider has that id.
const catalogReading = "/catalog"

// reading is one fetch of a list or of the catalog. Whoever wants it meanwhile shares it. err is fixed once done is closed.
type reading struct {
	began time.Time
	done  chan struct{}
	err   error
}

func (r *reading) over() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// read returns the reading of this name that is under way. Else it begins one, if the last one is older than maxAge. It may return nil.
func (s *Service) read(name string, last time.Time, maxAge time.Duration, fetch func(context.Context) error) *reading {
	now := s.options.Clock.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := s.readings[name]
	switch {
	case earlier != nil && !earlier.over():
		return earlier
	case s.life.Err() != nil, now.Sub(last).Abs() < maxAge && !s.doubted[name]:
		return nil
	case earlier != nil && earlier.err != nil && now.Sub(earlier.began).Abs() < min(maxAge, retryPause):
		return nil
	}
	r := &reading{began: now, done: make(chan struct{})}
	s.readings[name] = r
	delete(s.doubted, name)
	s.reading.Go(func() {
		defer close(r.done)
		ctx, cancel := context.WithTimeoutCause(s.life, refreshTimeout,
			fault.New(fault.Transient, "A list of models took more than %s to arrive.", refreshTimeout).Fix("Try again later."))
		defer cancel()
		if r.err = fetch(ctx); r.err == nil {
			s.options.Events.Publish(ProvidersChanged{})
		} else if s.life.Err() == nil {
			s.options.Log.Warn("models were not refreshed", "of", name, "error", r.err)
		}
	})
	return r
}

// mayFetch reports whether src has a list that may be asked for now. Ollama is asked at every use, and Pi's providers are as declared.
func (s *Service) mayFetch(src source) bool {
	return (src.Origin == fromHosted || src.Origin == fromServer) && src.broken == nil && s.signedIn(src) &&
		(!s.localOnly.Get() || (src.Origin == fromServer && wire.Local(src.BaseURL)))
}

// readList reads src's list if it is due, or with force.
func (s *Service) readList(src source, force bool) *reading {
	if !s.mayFetch(src) {
		return nil
	}
	maxAge := hostedAge
	if force {
		maxAge = 0
	} else if src.catalogKey() == "" {
		maxAge = nearbyAge
	}
	return s.read(src.ID, s.listing(src).At, maxAge, func(ctx context.Context) error { return s.relist(ctx, src) })
}

// readCatalog reads the catalog if src has a use for it, and it is older than maxAge.
func (s *Service) readCatalog(src source, maxAge time.Duration) *reading {
	if src.catalogKey() == "" || src.broken != nil || !s.signedIn(src) || s.localOnly.Get() || !s.updateCatalog.Get() {
		return nil
	}
	return s.read(catalogReading, s.fetchedCatalog().At, maxAge, s.fetchCatalog)
}

// await returns the faults of the readings, any of which may be nil.
func await(ctx context.Context, readings ...*reading) error {
	var failures []error
	for i, r := range readings {
		if r == nil || slices.Index(readings, r) < i {
			continue
		}
		if !event.Wait(ctx, r.done) {
			return context.Cause(ctx)
		}
		failures = append(failures, r.err)
	}
	return errors.Join(failures...)
}

// Refresh reads the lists of the providers that are signed in, and the catalog: those that are due, or with force all.
// It may open the keychain. What could not be read stays as it was, and the error says why.
func (s *Service) Refresh(ctx context.Context, force bool) error {
	catalogAge := hostedAge
	if force {
		catalogAge = 0
	}
	var readings []*reading
	var prices *reading
	for _, src := range s.sources() {
		if readings = append(readings, s.readList(src, force)); prices == nil {
			prices = s.readCatalog(src, catalogAge)
		}
	}
	return await(ctx, append(readings, prices)...)
}

// Start reads what is due in the background. A list whose key is in the keychain waits until that is opened for something else.
func (s *Service) Start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return
	}
	s.reading.Go(func() {
		for _, src := range s.sources() {
			if s.readCatalog(src, hostedAge); s.keySource(src) != "keychain" || src.ID == openRouterID {
				s.readList(src, false)
			}
		}
	})
}

// freshen reads what is due of a model that is about to be used, and reports whether anything was.
func (s *Service) freshen(ctx context.Context, src source, m spec) bool {
	catalogAge, wait := hostedAge, listingWait
	// A spend limit refuses a model without a price, so that is worth a longer wait.
	if m.Price == nil && (src.Origin == fromHosted || s.fetchedCatalog().Providers[src.catalogKey()] != nil) {
		catalogAge, wait = unpricedAge, checkTimeout
	}
	list, prices := s.readList(src, false), s.readCatalog(src, catalogAge)
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_ = await(ctx, list, prices) // What is kept will do, and the request itself shows a provider that is down.
	return list != nil || prices != nil
}

// seek reads the lists that may have come to hold a model: its provider's, or all for a bare id.
func (s *Service) seek(ctx context.Context, of source) error {
	var readings []*reading
	for _, src := range s.sources() {
		if of.ID == "" || of.ID == src.ID {
			readings = append(readings, s.readList(src, true))
		}
	}
	return await(ctx, readings...)
}
