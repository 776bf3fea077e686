package cli

import (
	"fmt"
	"math"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

func FuzzLocation(f *testing.F) {
	f.Add("48,86 2,35", -33.87, 151.21)
	f.Add("1e1,-2", 0.0, -1e-7)
	f.Fuzz(func(t *testing.T, typed string, latitude, longitude float64) {
		if _, err := parseLocation(typed); err != nil {
			testkit.Fault(t, err, fault.Invalid)
		}
		if math.IsNaN(latitude) || math.IsNaN(longitude) { // It equals nothing. The gate refuses what is not on Earth.
			return
		}
		for _, layout := range []string{"%v,%v", "%v %v", " %v , %v\r"} {
			text := fmt.Sprintf(layout, latitude, longitude)
			testkit.Equal(t, testkit.Must(parseLocation(text))(t), &agent.Location{Latitude: latitude, Longitude: longitude})
			// More numbers, as decimal commas give, are refused and not guessed at.
			_, err := parseLocation(text + ",5")
			testkit.Fault(t, err, fault.Invalid)
		}
	})
}
