package phone

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sidepocket/backend/base/notice"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/feature/phone/android"
)

// noticePause gives adb time to notice a loss before we ask it about the phone.
const noticePause = 250 * time.Millisecond

// lease is one run's sole use of a phone. It implements task.Lease.
type lease struct {
	service *Service
	setup   agent.Setup
	phone   *android.Phone
	turn    chan struct{}
	// letSleep ends the keeping awake. offered is true once scrcpy's server has been.
	letSleep func()
	offered  bool
	// disturbed is true from a person's taking over until the task has heard of it, and away while the phone is awaited.
	disturbed, away bool
	// refusedPIN is true once the kept PIN has failed.
	refusedPIN bool
}

// borrow waits for the session's phone. Tasks get it in the order in which they asked.
func (s *Service) borrow(ctx context.Context, setup agent.Setup) (*lease, error) {
	serial := setup.Session.Phone
	if s.UseOf(serial).Paused { // It may have been for days, and nothing else would reach a person who is away.
		s.options.Notices.Post(notice.Notice{Level: notice.Warning, Session: setup.Session.ID, Topic: takenTopic + serial, Message: stillTakenNote})
	}
	turn := s.turnOf(serial)
	select {
	case turn <- struct{}{}:
	default:
		setup.Status("Waiting for another task to finish on this phone")
		defer setup.Status("")
		s.change(serial, func() { s.queued[serial] = append(s.queued[serial], setup.Session.ID) })
		defer s.change(serial, func() {
			s.queued[serial] = slices.DeleteFunc(s.queued[serial], func(id int64) bool { return id == setup.Session.ID })
		})
		select {
		case turn <- struct{}{}:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	s.options.Notices.Withdraw(awayTopic + serial) // One that a crash has left.
	l := &lease{service: s, setup: setup, phone: s.phone(serial), turn: turn}
	l.phone.WithoutScrcpy, l.letSleep = l.offerScrcpy, l.keepAwake()
	s.lend(serial, l)
	return l, nil
}

func (s *Service) turnOf(serial string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turns[serial] == nil {
		s.turns[serial] = make(chan struct{}, 1)
	}
	return s.turns[serial]
}

// lend records who has a phone; nil is nobody.
func (s *Service) lend(serial string, l *lease) { s.change(serial, func() { s.leases[serial] = l }) }

func (l *lease) Paused() bool { return l.service.UseOf(l.setup.Session.Phone).Paused }

func (l *lease) RefusedPIN() bool { return l.refusedPIN }

func (l *lease) Phone() *android.Phone { return l.phone }

func (l *lease) Release() {
	l.letSleep()
	l.service.lockAgain(l.setup.Session.Phone)
	l.service.lend(l.setup.Session.Phone, nil)
	<-l.turn
}

func (l *lease) AwaitReturn(ctx context.Context) error {
	options, serial := l.service.options, l.setup.Session.Phone
	if err := options.Clock.Sleep(ctx, noticePause); err != nil {
		return err
	}
	defer l.setup.Status("")
	defer l.service.change(serial, func() { l.away = false })
	told, topic := false, awayTopic+serial
	defer options.Notices.Withdraw(topic)
	return l.service.track(ctx, func(devices []adb.Device) bool {
		status := "Paused until the phone is connected again"
		if i := slices.IndexFunc(devices, func(d adb.Device) bool { return d.Serial == serial }); i >= 0 {
			problem := notReady(devices[i])
			if problem == nil {
				return false
			}
			status = "Paused. " + problem.Error()
		}
		if !told {
			told = true
			l.service.change(serial, func() { l.away = true })
			options.Notices.Post(notice.Notice{Level: notice.Warning, Session: l.setup.Session.ID, Topic: topic,
				Message: fmt.Sprintf("The phone %s dropped off, so its task is paused. Connect it again and the task goes on.", serial)})
		}
		l.setup.Status(status)
		return true
	})
}
