package engine_test

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sidepocket/backend"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/spend"
	"sidepocket/backend/feature/githubwatch"
	"sidepocket/backend/feature/mcpclient"
	"sidepocket/backend/feature/review"
	"sidepocket/backend/feature/schedule"
	"sidepocket/backend/feature/team"
	"sidepocket/backend/feature/todo"
	"sidepocket/backend/feature/workspace"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/botserver"
	"sidepocket/backend/testkit/githubserver"
	"sidepocket/backend/testkit/testphone"
)

// TestKeepADataFolder uses every feature, and keeps the folder that results. It runs only for a release.
func TestKeepADataFolder(t *testing.T) {
	if os.Getenv("SIDEPOCKET_KEEP") == "" {
		t.Skip("SIDEPOCKET_KEEP is not set")
	}
	base := newPhoneApp(t, testphone.StartServer(t))
	a := &botApp{phoneApp: base, bot: botserver.Start(t, base.clock.Now), keys: &testkit.Keychain{}}
	a.useKeys(a.keys)
	a.answerAlways(worker, says("Done."))
	a.set("theme", "dark")
	a.set("assistant.narrate", "false")
	a.leaveFolderWork()
	a.leaveConnections()
	a.leaveAssistantWork()

	testkit.Check(t, a.Close())
	a.open()
	a.useKeys(a.keys)
	notes := keptNotes{Home: a.home, Now: a.clock.Now(), Keychain: map[string]string{}, Readings: a.readings(a.clock.Now())}
	for account, secret := range a.keys.Range {
		notes.Keychain[account.(string)] = secret.(string)
	}
	testkit.Check(t, a.Close())
	defer a.open()
	db := openDatabase(t, a.DataDir)
	for table, count := range rowCounts(t, db) {
		if count == "0" && table != "change_calls" && table != "change_packs" { // They are empty at rest.
			t.Errorf("nothing was stored in %s", table)
		}
	}
	if testkit.Check(t, db.Close()); t.Failed() {
		return
	}
	for _, unread := range []string{"logs", "browsers"} { // The profiles are the browser's own format.
		testkit.Check(t, os.RemoveAll(filepath.Join(a.DataDir, unread)))
	}
	testkit.WriteFile(t, a.home, "kept.json", string(testkit.Must(json.MarshalIndent(notes, "", " "))(t)))
	testkit.Check(t, os.MkdirAll(keptFolders, 0o755))
	file := testkit.Must(os.OpenFile(filepath.Join(keptFolders, backend.Version+".zip"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644))(t)
	archive := zip.NewWriter(file)
	testkit.Check(t, errors.Join(archive.AddFS(os.DirFS(a.home)), archive.Close(), file.Close()))
}

// leaveFolderWork makes session 1, which opensWhole goes on with, and its relatives.
func (a *botApp) leaveFolderWork() {
	t, ctx := a.t, a.t.Context()
	testkit.WriteFile(t, a.dir, "total.txt", "rounded early\n")
	first := post("Mend the rounding")
	first.Pictures = [][]byte{picture(t.(*testing.T), 40)}
	a.script(worker, does("edit", args{"path": "total.txt", "oldText": "early", "newText": "once"}), runs("touch built"), says("It rounds once."))
	testkit.Must(a.Runner.Start(ctx, a.settings(agent.Ask), first))(t)
	a.answer(guard.Answer{Allow: true, Scope: guard.ScopeFolder})
	a.wait(1)
	a.undo(1)
	a.redo(1)
	testkit.Check(t, a.Todos.Set(1, []todo.Item{{Text: "Round once", Status: "done"}}))
	testkit.Check(t, a.Review.SaveDraft(ctx, agent.Owner, 1, review.Draft{Comments: []review.Comment{{ID: "1", Path: "total.txt", Line: 1, Text: "Why?"}}}))
	a.send(1, post("/remember Round last."))
	a.limit(1, "25")
	testkit.Check(t, a.Drafts.SaveText(1, "An unsent thought"))
	testkit.Check(t, a.Drafts.SavePictures(1, []string{dataURL(first.Pictures[0])}))
	a.dropIn("count", counter(1, ""))
	a.route("count", "POST", "1", args{})

	lead := a.project("Lead the team")
	a.script(worker, does("subagent", spawn("helper")))
	a.send(lead, post("Delegate"))
	a.rest()
	testkit.Check(t, a.Team.Send(ctx, lead, team.Message{To: a.link(lead, "Peer").Address, Message: "Hello"}, "letter"))
	a.send(lead, post("/until true"))
	a.rest()
	a.script(summariser, says("The team has been led."))
	a.send(lead, post("/compact"))
	a.rest()
	testkit.Check(t, a.Sessions.Archive(testkit.Must(a.Sessions.Fork(ctx, 1, a.view(1).Page.Entries[0].ID))(t), true))

	repository := exec.Command("sh", "-ec", "git init -q --template= repository; git -C repository -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First")
	repository.Dir = a.home
	testkit.Must(repository.Output())(t)
	apart := a.settings(agent.Ask)
	apart.Folder = filepath.Join(a.home, "repository")
	testkit.Check(t, a.Sessions.Archive(a.wait(testkit.Must(a.Worktrees.Start(ctx, apart, post("Work apart")))(t).Session), true))

	stopped := a.project("Stop me")
	a.script(worker, runs("touch never"))
	a.send(stopped, post("Ask first"))
	a.approval()
	a.send(stopped, post("This one is held"))
	testkit.Check(t, a.Runner.Stop(stopped))
	for _, phrase := range []string{"every weekday at 9am", "in 3 days"} {
		testkit.Must(a.Schedules.Add(ctx, schedule.ByOwner(lead, phrase, "Report")))(t)
	}
}

func (a *botApp) leaveConnections() {
	t, ctx := a.t, a.t.Context()
	server := sdk.NewServer(&sdk.Implementation{Name: "notes", Version: "1"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "list", Description: "Lists notes."}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{}, nil, nil
	})
	servers := &mcpApp{app: a.app, keys: a.keys}
	address := servers.serveHTTP(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil).ServeHTTP)
	servers.add(mcpclient.Config{Name: "notes", URL: address, Headers: []mcpclient.Pair{{Name: "Authorization", Value: "Bearer made-up"}}})

	site := servers.serveHTTP(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Hello</h1>") })
	browsing := a.project("Look it up")
	a.script(worker, does("browser", args{"action": "navigate", "url": site}), does("browser", args{"action": "screenshot"}), does("notes__list", args{}))
	a.send(browsing, post("Open it"))
	a.answer(guard.Answer{Allow: true, Scope: guard.ScopeFolder})
	a.answer(guard.Answer{Allow: true, Scope: guard.ScopeSession})
	a.rest()

	github := githubserver.Start(t, a.clock.Now)
	a.set("github.baseUrl", github.URL)
	repo := github.Repo("acme/app")
	repo.Grant("wren", "maintain")
	pull := repo.Pull(githubserver.Login, "Retry uploads", "acme:retry")
	testkit.Check(t, a.Watches.SaveToken(ctx, githubserver.Token))
	watching := a.project("Watch over it")
	a.send(watching, post("/watch acme/app#1"))
	testkit.Must(a.Watches.WatchRepo(ctx, githubwatch.RepoRequest{Session: watching, Repo: "acme/app", Events: []string{"issues"}, Instructions: "Sum it up", MaxMode: agent.Ask}))(t)
	testkit.Check(t, a.clock.Sleep(ctx, time.Minute))
	pull.Comment("wren", "Please add a test")
	a.Watches.Start()
	testkit.Eventually(t, "the comment", func() bool { return a.count(watching, "Please add a test") > 0 })
	a.Watches.Close()
	a.rest()
}

// leaveAssistantWork ends with a task that waits for an answer on Telegram, and a message that could not be sent.
func (a *botApp) leaveAssistantWork() {
	t, ctx := a.t, a.t.Context()
	a.introduce()
	testkit.Check(t, a.Workspace.Space(agent.Owner).UpdateProfile(workspace.Profile{Timezone: "Europe/Lisbon"}))
	a.task("Turn on Wi-Fi", opens(testphone.SettingsApp), taps("Wi-Fi"), finishes("Wi-Fi is on."))
	testkit.Must(a.Memory.Search(ctx, a.Workspace.Space(agent.Owner), "Wi-Fi", 5))(t)
	a.set("telegram.baseUrl", a.bot.URL)
	a.startBot()
	testkit.Check(t, a.Telegram.Connect(ctx, botserver.Token))
	a.kim, _ = a.join("Owner", people.Owner)
	_, guest := a.join("Guest", people.Guest)
	a.share(guest, a.project("Shared work"), true)
	testkit.Check(t, a.Sharing.SharePhone(ctx, guest, a.phone.Serial, true))
	testkit.Check(t, a.Extensions.Share(ctx, guest, "count", true))
	testkit.Check(t, a.Spend.SetPersonLimit(guest, testkit.Must(spend.ParseLimit("2"))(t)))

	a.script(chatter, does("session_start", args{"folder": a.dir, "message": "Tidy up"}), says("Started."))
	a.script(worker, runs("touch tidy"))
	a.answerAlways(classifier, answers(args{"mode": "chat", "confidence": 1}))
	a.kim.Say("Have the project tidied")
	a.kim.Await("touch tidy")
	a.script(stepper, does("ask_user", args{"question": "Which size?"}))
	a.kim.Say("/run Order a shirt")
	a.kim.Await("Which size?")
	t.Cleanup(a.kim.Stall())
	a.kim.Say("/sessions")
	testkit.Eventually(t, "the outbox", func() (waits bool) {
		return a.DB.QueryRowContext(ctx, `SELECT 1 FROM telegram_outbox`).Scan(&waits) == nil
	})
}
