package skills

import (
	"regexp"
	"strings"
	"testing"

	"sidepocket/backend/feature/phone/intent"
	"sidepocket/backend/testkit"
)

func TestATaskGetsItsSkill(t *testing.T) {
	for task, want := range map[string]string{
		"Turn on WiFi": "phone-settings", "Wake me at 7": "phone-clock", "Add Ann to my contacts": "phone-contacts", "Text Bo": "phone-messages",
		"Put the meeting with Bo in my calendar, with the text “call”": "phone-calendar", "Send me the last PDF": "phone-files",
		"Take a photo": "phone-camera", "Look it up on the web": "phone-chrome", "Directions to the zoo": "phone-maps", "Write a note": "",
	} {
		skill, _ := All().For(task)
		testkit.Equal(t, skill.Name, want)
	}
}

func TestSkillsAreShortAndTheirExamplesOpen(t *testing.T) {
	bodies := map[string]string{}
	for _, skill := range All() {
		if bodies[skill.Name] = skill.Body; len(skill.Body) > 600 {
			t.Errorf("%s has %d bytes", skill.Name, len(skill.Body))
		}
	}
	pages := regexp.MustCompile(`target is (.*?);`).FindStringSubmatch(bodies["phone-settings"])[1]
	for page := range strings.SplitSeq(strings.ReplaceAll(pages, " or ", ", "), ", ") {
		testkit.Must(intent.New("settings", page, ""))(t)
	}
	for kind, example := range map[string]string{"alarm": `\d\d:[^\x60]*`, "timer": `\d+[a-z]\w*`, "event": `\d{4}-[^\x60]*`, "link": `https:[^\x60]*`} {
		found := regexp.MustCompile("`("+example+")`").FindAllStringSubmatch(bodies["phone-clock"]+bodies["phone-calendar"]+bodies["phone-chrome"]+bodies["phone-maps"], -1)
		testkit.Equal(t, len(found) > 1, true)
		for _, match := range found {
			testkit.Must(intent.New(kind, match[1], ""))(t)
		}
	}
}
