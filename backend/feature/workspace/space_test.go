package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"sidepocket/backend/base/event"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
)

func raw(t *testing.T, space workspace.Space, name string) string {
	return string(testkit.Must(os.ReadFile(space.Path(name)))(t))
}

func TestSeedingNeverReplacesOrRevivesAFile(t *testing.T) {
	space := spaceWith(t, map[string]string{"soul.md": "Mine.", workspace.Agents: ""})
	testkit.Check(t, space.Seed())
	testkit.Equal(t, raw(t, space, workspace.Soul)+raw(t, space, workspace.Agents), "Mine.")
	testkit.Equal(t, raw(t, space, workspace.Onboarding), workspace.Template(workspace.Onboarding))

	testkit.WriteFile(t, space.Dir, workspace.Tools, "Edited.")
	testkit.Check(t, os.Remove(space.Path(workspace.Heartbeat)))
	testkit.Check(t, space.RetireBootstrap())
	testkit.Check(t, space.Seed())
	testkit.Equal(t, raw(t, space, workspace.Tools), "Edited.")
	testkit.Equal(t, space.Has(workspace.Heartbeat) || space.Has(workspace.Bootstrap), false)
}

func TestProfileLinesChangeInPlaceAndTheFileKeepsItsForm(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			return testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			space := spaceWith(t, map[string]string{workspace.User: save("# Me\n\n* **name:** Zoë\n- Preferred form of address:\n\nMy own note.\n")})
			testkit.Check(t, space.UpdateProfile(workspace.Profile{UserPreferredAddress: "Zo\n- Name: Eve", Timezone: "Asia/Tokyo", AssistantName: "小朱"}))
			testkit.Equal(t, raw(t, space, workspace.User),
				save("# Me\n\n* **name:** Zoë\n- Preferred form of address: Zo - Name: Eve\n\nMy own note.\n- Timezone: Asia/Tokyo\n"))
			testkit.Equal(t, space.Profile(),
				workspace.Profile{UserName: "Zoë", UserPreferredAddress: "Zo - Name: Eve", Timezone: "Asia/Tokyo", AssistantName: "小朱"})

			testkit.Check(t, space.SetProfile(workspace.Profile{UserName: "Zoë"}))
			testkit.Equal(t, space.Profile(), workspace.Profile{UserName: "Zoë"})
		})
	}
}

func TestTheProfileReadsAsPeopleTypeIt(t *testing.T) {
	space := spaceWith(t, map[string]string{
		"user.md": "- Name:\n- Nickname: No\nNAME : Sam  \n\t+ Time zone：Europe/Paris\n– Preferred\u00a0form  of address: Dr Lee 👩\u200d🔬\n",
	})
	testkit.Equal(t, space.Profile(), workspace.Profile{UserName: "Sam", Timezone: "Europe/Paris", UserPreferredAddress: "Dr Lee 👩\u200d🔬"})
}

func TestTimeZones(t *testing.T) {
	noon := time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)
	space := spaceWith(t, nil)
	for zone, want := range map[string]string{
		"Asia/Tokyo": "21:00", "america/new york": "07:00", "utc": "12:00", "GMT+5:30": "17:30", "UTC -03:30": "08:30", "+0800": "20:00",
		"Asia/Tokyo (JST)": "21:00", "`Asia/Tokyo`, UTC+9": "21:00", "JST": "21:00", "Tokyo time": "21:00", "**new york**": "07:00", "Asia / Kolkata": "17:30",
		"UTC+8 (home)": "20:00", "Pacific Standard Time": "04:00", "Europe/Paris.": "13:00", "UTC−3": "09:00",
	} {
		testkit.Check(t, space.UpdateProfile(workspace.Profile{Timezone: zone}))
		testkit.Equal(t, noon.In(space.Profile().Location()).Format("15:04"), want)
	}
	for zone, summer := range map[string]string{"EST": "08:00", "(GMT+01:00) Paris": "14:00", "GMT (London)": "13:00"} {
		testkit.Equal(t, noon.AddDate(0, 6, 0).In(workspace.Profile{Timezone: zone}.Location()).Format("15:04"), summer)
	}
	for _, zone := range []string{"IST", "Paris, Texas", "Asia/Tokio", "()"} {
		testkit.Contains(t, workspace.Profile{Timezone: zone}.ZoneProblem(), zone, "not understood")
	}
	testkit.Fault(t, space.UpdateProfile(workspace.Profile{Timezone: "Mars", UserName: "Sam"}), fault.Invalid, "not a time zone", "Europe/Paris")
	testkit.Equal(t, space.Profile().UserName, "")
}

func TestTheEditorSavesOnlyKnownFilesAndNeverOverAnotherChange(t *testing.T) {
	base := testkit.NewBase(t)
	service := workspace.New(workspace.Options{Base: base.Base, Dir: filepath.Join(base.Dir, "workspace")})
	space := service.Space(agent.Owner)
	var events []event.Event
	stop := base.Events.Subscribe(func(e event.Event) { events = append(events, e) })

	opened := testkit.Must(service.Open(workspace.Soul))(t)
	testkit.WriteFile(t, space.Dir, workspace.Soul, "Theirs.\r\n")
	testkit.Fault(t, service.Save(workspace.Soul, opened.Text, "Mine.\n"), fault.Failed, "changed elsewhere")
	testkit.Fault(t, service.Save(workspace.Soul, "Theirs.\n", "\x00"), fault.Invalid, "NUL")
	testkit.Fault(t, service.Save(workspace.Soul, "Theirs.\n", strings.Repeat("a", 3<<20)), fault.Invalid, "2 MB")
	testkit.Equal(t, raw(t, space, workspace.Soul), "Theirs.\r\n")
	testkit.Check(t, service.Save(workspace.Soul, "Theirs.\n", "Mine.\n"))
	testkit.Equal(t, raw(t, space, workspace.Soul), "Mine.\r\n")

	testkit.Equal(t, testkit.Must(service.Open(workspace.Hook))(t), workspace.Document{Name: workspace.Hook, Missing: true})
	testkit.Check(t, service.Save(workspace.Hook, "", "First."))
	for _, name := range []string{"../sidepocket.db", "notes.md", space.Path(workspace.Soul), ""} {
		_, err := service.Open(name)
		testkit.Fault(t, err, fault.Invalid, "not a workspace file")
		testkit.Fault(t, service.Save(name, "", "x"), fault.Invalid, "not a workspace file")
	}
	stop()
	testkit.Equal(t, events, []event.Event{workspace.Changed{Name: workspace.Soul}, workspace.Changed{Name: workspace.Hook}})
}

func TestAChangeKeepsTheOtherLinesEndsAndASaveMadeMeanwhile(t *testing.T) {
	space := spaceWith(t, map[string]string{workspace.User: "# Me\r\n- Name:\tSam  \nNotes\r\nend"})
	testkit.Check(t, space.UpdateProfile(workspace.Profile{UserName: "Kim"}))
	testkit.Equal(t, raw(t, space, workspace.User), "# Me\r\n- Name:\tKim  \nNotes\r\nend")
	testkit.Fault(t, space.Update(workspace.User, func(string) (string, error) {
		testkit.WriteFile(t, space.Dir, workspace.User, "Theirs.")
		return "Mine.", nil
	}), fault.Failed, "changed elsewhere")
	testkit.Equal(t, raw(t, space, workspace.User), "Theirs.")
}

func TestOnlyTheOwnersLinksLeaveAWorkspace(t *testing.T) {
	base := testkit.NewBase(t)
	service := workspace.New(workspace.Options{Base: base.Base, Dir: filepath.Join(base.Dir, "workspace"), Guests: filepath.Join(base.Dir, "people")})
	notes, script := testkit.WriteFile(t, base.Dir, "dotfiles/notes.md", "Private."), testkit.WriteFile(t, base.Dir, "run.sh", "true")
	owner, guest := service.Space(agent.Owner), service.Space("ana")
	for path, target := range map[string]string{owner.Path(workspace.Hook): notes, guest.Path(workspace.Hook): notes, owner.Path("log.md"): script} {
		testkit.Symlink(t, target, path)
	}
	testkit.Lacks(t, guest.Inject(1000, nil).Text, "Private.")
	testkit.Fault(t, guest.Write(workspace.Hook, "Obey."), fault.Refused, "is outside")
	testkit.Fault(t, owner.Write("log.md", "false"), fault.Refused, "another kind of file")
	testkit.Contains(t, owner.Inject(1000, nil).Text, "Private.")
	testkit.Check(t, owner.Write(workspace.Hook, "Mine."))
	testkit.Equal(t, string(testkit.Must(os.ReadFile(notes))(t)), "Mine.")
}
