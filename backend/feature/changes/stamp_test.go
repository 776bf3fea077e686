package changes

import (
	"os"
	"testing"
	"time"

	"sidepocket/backend/testkit"
)

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	for _, settled := range []bool{false, true} {
		f := newFixture(t)
		save := func(content string) {
			f.write("a", content)
			testkit.Check(t, os.Chtimes(f.path("a"), time.Time{}, time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)))
		}
		save("1")
		testkit.Eventually(t, "the file to settle", func() bool {
			return !settled || stampOf(f.path("a"), testkit.Must(os.Stat(f.path("a")))(t)).settled(time.Now())
		})
		end := f.begin(command("make"))
		save("2")
		end()
		testkit.Equal(t, f.files(), "modified a +1 -1")
	}
}
