package workspace

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone files.

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
)

const zoneRemedy = "Use a name such as Europe/Paris or America/New_York."

var (
	zoneOffset = regexp.MustCompile(`^(?:UTC|GMT)?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?$`)
	zoneWord   = regexp.MustCompile(`[a-z]+`)
	zonePath   = regexp.MustCompile(`[A-Za-z]+(?:/[\w+-]+)+`)
	// zoneAside sets off a remark, or marks up the name.
	zoneAside = regexp.MustCompile("[][()（）#;*`\"“”]|<!--|-->| [-–—] |\\.$")
	zoneTime  = regexp.MustCompile(`(?: STANDARD| DAYLIGHT)? TIME$`)
)

// zoneNicknames are those that mean one place, summer time included. IST, CST and BST each mean several.
var zoneNicknames = map[string]string{
	"EST": "America/New_York", "EDT": "America/New_York", "ET": "America/New_York", "EASTERN": "America/New_York",
	"PST": "America/Los_Angeles", "PDT": "America/Los_Angeles", "PT": "America/Los_Angeles", "PACIFIC": "America/Los_Angeles",
	"CDT": "America/Chicago", "CT": "America/Chicago", "MDT": "America/Denver", "MT": "America/Denver", "MOUNTAIN": "America/Denver",
	"CEST": "CET", "JST": "Asia/Tokyo", "KST": "Asia/Seoul", "HKT": "Asia/Hong_Kong", "SGT": "Asia/Singapore",
	"BEIJING": "Asia/Shanghai", "北京时间": "Asia/Shanghai",
}

// Location is a person's time zone, else this computer's. The owner hears, once, of one that is not understood.
func (s *Service) Location(person string) *time.Location {
	profile := s.Space(person).Profile()
	if person == agent.Owner {
		s.options.Notices.Track("zone", profile.ZoneProblem())
	}
	return profile.Location()
}

// Location is the profile's time zone, else this computer's.
func (p Profile) Location() *time.Location { return cmp.Or(findZone(p.Timezone), time.Local) }

// ZoneProblem says that the profile's time zone is not understood, or is "".
func (p Profile) ZoneProblem() string {
	if p.Timezone == "" || findZone(p.Timezone) != nil {
		return ""
	}
	return "The time zone " + safetext.Quoted(p.Timezone, 60) + " in Menu → Assistant is not understood, so this computer's is used. " + zoneRemedy
}

// findZone reads a time zone as people type it: Europe/Paris, america/new york, Tokyo, GMT+5:30, Asia/Tokyo (JST).
// A place wins over an offset, which knows no summer time. It returns nil for anything else.
func findZone(text string) *time.Location {
	parts := append(zonePath.FindAllString(text, -1), zoneAside.Split(text, -1)...)
	for _, read := range []func(string) *time.Location{namedZone, offsetZone} {
		for _, part := range parts {
			if zone := read(strings.TrimSpace(part)); zone != nil {
				return zone
			}
		}
	}
	return nil
}

func namedZone(name string) *time.Location {
	if name == "" || offsetZone(name) != nil {
		return nil
	}
	upper := zoneTime.ReplaceAllString(strings.ToUpper(name), "")
	titled := zoneWord.ReplaceAllStringFunc(strings.ToLower(upper), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
	titled = strings.ReplaceAll(strings.ReplaceAll(titled, " / ", "/"), " ", "_")
	spellings := []string{cmp.Or(zoneNicknames[upper], name), titled, upper}
	for _, region := range []string{"Europe/", "Asia/", "America/", "Australia/", "Africa/", "Pacific/"} {
		spellings = append(spellings, region+titled)
	}
	for _, spelling := range spellings {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone
		}
	}
	return nil
}

func offsetZone(name string) *time.Location {
	upper := strings.ToUpper(strings.NewReplacer(" ", "", "−", "-").Replace(name))
	if upper == "UTC" || upper == "GMT" {
		return time.UTC
	}
	parts := zoneOffset.FindStringSubmatch(upper)
	if parts == nil {
		return nil
	}
	hours, _ := strconv.Atoi(parts[1] + parts[2])
	minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3]) // Both are digits.
	return time.FixedZone(upper, (hours*60+minutes)*60)
}
