package notice_test

import (
	"fmt"
	"testing"
	"time"

	"sidepocket/backend/base/notice"
	"sidepocket/backend/testkit"
)

func TestABurstIsOneNotice(t *testing.T) {
	base := testkit.NewBase(t)
	same := notice.Notice{Level: notice.Warning, Message: "The phone\nis gone."}
	for range 3 {
		base.Notices.Post(same)
	}
	testkit.Check(t, base.Notices.MarkSeen(0))
	testkit.Check(t, base.Clock.Sleep(t.Context(), time.Hour))
	base.Notices.Post(same)

	var got []string
	for _, n := range testkit.Must(base.Notices.List(t.Context()))(t) {
		got = append(got, fmt.Sprint(n.Message, " ", n.Count, n.Seen))
	}
	testkit.Equal(t, got, []string{"The phone is gone. 1 false", "The phone is gone. 3 true"})
}

func TestANoticeIsWithdrawnByItsTopicOrItsSort(t *testing.T) {
	base := testkit.NewBase(t)
	for _, topic := range []string{"limit/1", "limit/12", "limitless", ""} {
		base.Notices.Post(notice.Notice{Level: notice.Warning, Topic: topic, Message: "The same words."})
	}
	left := func(withdrawn string) (topics []string) {
		base.Notices.Withdraw(withdrawn)
		for _, n := range testkit.Must(base.Notices.List(t.Context()))(t) {
			topics = append(topics, n.Topic)
		}
		return topics
	}
	testkit.Equal(t, left("limit/1"), []string{"", "limitless", "limit/12"})
	testkit.Equal(t, left("limit/*"), []string{"", "limitless"})
}

func TestATrackedProblemIsToldOnceAndOnlyWhileItLasts(t *testing.T) {
	notices := testkit.NewBase(t).Notices
	notices.Post(notice.Notice{Level: notice.Warning, Topic: "file", Message: "From before a restart."})
	for _, step := range [][2]string{{"", ""}, {"Broken.", "Broken. 1"}, {"Broken.", "Broken. 1"}, {"Gone.", "Gone. 1"}, {"", ""}} {
		notices.Track("file", step[0])
		listed := ""
		for _, n := range testkit.Must(notices.List(t.Context()))(t) {
			listed += fmt.Sprint(n.Message, " ", n.Count)
		}
		testkit.Equal(t, listed, step[1])
	}
}
