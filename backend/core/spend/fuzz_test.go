package spend

import (
	"regexp"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

func FuzzLimit(f *testing.F) {
	for _, text := range []string{"$5.00", "2,50", "1,000.5", "None", ",500", "1,2345"} {
		f.Add(text)
	}
	thousands := regexp.MustCompile(`^\D*[1-9]\d{0,2}(,\d{3})+(\.\d*)?[^\d,]*$`)
	f.Fuzz(func(t *testing.T, text string) {
		limit, err := ParseLimit(text)
		if err != nil || !limit.Valid {
			return
		}
		testkit.Equal(t, testkit.Must(ParseLimit(Format(limit.Int64)))(t), limit)
		// A comma that does not part thousands must not make the limit a thousand times as high.
		if !thousands.MatchString(text) {
			testkit.Equal(t, testkit.Must(ParseLimit(strings.ReplaceAll(text, ",", ".")))(t), limit)
		}
	})
}
