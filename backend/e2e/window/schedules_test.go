package window_test

import (
	"os"
	"path/filepath"
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/window"
)

func TestAScheduleIsConfirmedTriedAndFired(t *testing.T) {
	p, desk, server := openWithModel(t)
	server.Script(modelserver.Say("Hello."), modelserver.Say("No new mail."), modelserver.Say("The tea is ready."))
	p.start("Hello")
	p.WaitText("Hello.")
	p.awaitIdle()

	p.say("/schedule every weekday 8:00 Check the mail, and tell me what needs an answer")
	p.awaitIn(".schedule-card", "Every weekday at 8:00")
	p.awaitIn(".schedule-card", "The computer must be awake")
	p.Click("Start at login")
	p.Wait("document.querySelector('.schedule-card [role=switch][aria-checked=true]')")
	entry := testkit.Must(os.ReadFile(filepath.Join(desk.Home, ".config/autostart/sidepocket.desktop")))(t)
	testkit.Contains(t, string(entry), `"--data" "`+desk.Data+`"`)
	p.inspect("schedule-card")

	p.DoubleClick("Try now")
	p.WaitText("No new mail.")
	testkit.Contains(t, server.Requests()[1].Last().Text, "Check the mail")
	p.awaitIdle()

	p.say("/schedule in 1s Look at the tea")
	p.WaitText("The tea is ready.")
	p.awaitIn(".schedule-card", "Finished")
	p.awaitIdle()

	p.say("/schedule 7 PM Never mind")
	p.Click("Cancel schedule")
	p.Click("Delete schedule")
	p.WaitText("This schedule was removed.")
}

func TestTheSchedulesScreen(t *testing.T) {
	desk := window.NewDesktop(t)
	desk.PreferDark()
	server := desk.UseModel(modelserver.Anthropic)
	server.Script(modelserver.Say("Done."))
	desk.Must("run", "Draft the release notes")
	p := open(t, desk)
	p.Resize(900, 600)
	p.openMenu("Schedules")
	p.WaitText("Nothing is scheduled")
	p.inspect("schedules-empty")

	p.Click("New schedule")
	p.Wait("document.activeElement.ariaLabel === 'When'")
	p.Type("Mon, Thu at 7")
	p.WaitText("mon, thu at 7pm")
	p.inspect("schedules-ambiguous")
	p.Click("mon, thu at 7pm")
	p.WaitText("Every Monday and Thursday at 19:00")
	p.Click("Session: Assistant")
	p.Wait("document.activeElement.matches('[cmdk-input]')")
	p.Type("release")
	p.Wait("document.activeElement.value === 'release' && document.querySelectorAll('[cmdk-item]').length === 1")
	p.Press("Return")
	p.Wait("document.activeElement.matches('.schedule-form textarea')")
	p.Type("Add what was merged since the last run")
	p.Wait("document.activeElement.value.endsWith('last run')")
	p.inspect("schedules-form")
	p.Click("Add schedule")
	p.awaitIn(".schedule-card", "Next run")
	p.inspect("schedules-added")
	p.Click("Done")
	p.awaitIn(".schedule-row", "Draft the release notes")

	p.Click("Cut-off:")
	p.Click("Up to 1 hour late")
	p.awaitIn(".schedule-row", "Up to 1 hour late")
	p.Click("Pause")
	p.awaitIn(".schedule-row", "Paused")
	p.Click("Resume")
	p.awaitIn(".schedule-row", "Next run")
	p.inspect("schedules-list")

	p.Click("Edit")
	p.Wait("document.activeElement.value === 'Every Monday and Thursday at 19:00'")
	p.inspect("schedules-edit")
	p.Press("ctrl+a")
	p.Type("weekdays 9:00")
	p.WaitText("Every weekday at 9:00")
	p.Click("Save")
	p.awaitIn(".schedule-row", "Every weekday at 9:00")
	p.awaitIn(".schedule-row", "Add what was merged")
	p.Wait("!document.querySelector('.schedule-form')")

	testkit.Check(t, os.Remove(desk.Folder))
	p.Click("Try now")
	p.awaitIn(".schedule-row [role=alert]", desk.Folder)
	testkit.Check(t, os.Mkdir(desk.Folder, 0o755))
	p.Click("Delete")
	p.inspect("schedules-delete")
	p.Click("Delete schedule")
	p.WaitText("Nothing is scheduled")

	p.Click("Heartbeat: Off")
	p.Click("Every 30 minutes")
	p.Wait("document.querySelector('[aria-label=\"Heartbeat: Every 30 minutes\"]')")
	testkit.Contains(t, desk.Must("config", "get", "assistant.heartbeatMinutes"), "30")
}
