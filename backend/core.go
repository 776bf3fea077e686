package backend

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/model"
	"sidepocket/backend/core/people"
	"sidepocket/backend/core/session"
	"sidepocket/backend/core/spend"
)

// Core is what every feature stands on.
type Core struct {
	deps.Base
	Media    media.Store
	Registry *agent.Registry
	Models   *model.Service
	Gate     *guard.Gate
	Spend    *spend.Service
	People   *people.Service
	Sessions *session.Store
	Runner   *session.Runner
	Drafts   session.Drafts
	Sharing  people.Sharing

	keychain *keychain.Keychain
	places   rules.Places
	logFile  io.Closer
}

func openCore(ctx context.Context, options Options) (*Core, error) {
	logFile, err := OpenLog(options.DataDir, "sidepocket.log")
	if err != nil {
		return nil, err
	}
	base, err := deps.Open(ctx, options.DataDir, options.Clock, options.Getenv, slog.New(slog.NewTextHandler(logFile, nil)))
	if err != nil {
		return nil, errors.Join(err, logFile.Close())
	}
	c := &Core{Base: base, Registry: &agent.Registry{}, keychain: keychain.New(), logFile: logFile}
	c.places = rules.Places{Home: resolve(c.Getenv, "~"), Data: c.DataDir, Pi: piDir(c.Getenv), Worktrees: resolve(c.Getenv, c.DataDir+"-worktrees")}
	setting.Define(c.Settings, "theme", "system", setting.OneOf("system", "light", "dark"))
	setting.Define(c.Settings, "textSize", 100, setting.Between(80, 150, "Text cannot be shown at %d%% of its size."))
	setting.Define(c.Settings, "paneWidth", 50, setting.Between(10, 90, "The pane cannot take %d%% of the room."))
	screenshotMB := setting.Define(c.Settings, "screenshotsMB", media.DefaultScreenshotMB, setting.Between(10, 1<<20, "Screenshots cannot be limited to %d MB."))
	c.Media = media.Store{Dir: filepath.Join(c.DataDir, "media"), Retention: &media.Retention{Bytes: func() int64 { return int64(screenshotMB.Get()) << 20 }}}
	c.Models = model.New(model.Options{Base: c.Base, Keychain: c.keychain, PiDir: c.places.Pi})
	c.People = &people.Service{Base: c.Base}
	c.Gate = &guard.Gate{DB: c.DB, Events: c.Events, Notices: c.Notices, Clock: c.Clock, Places: c.places, Registry: c.Registry, Access: c.People}
	c.Notices.Withdraw(guard.ApprovalTopic + "/*") // No request outlives its process: recovered work asks again.
	c.Spend = &spend.Service{Base: c.Base}
	c.Sessions = &session.Store{Options: session.Options{Base: c.Base, Media: c.Media, Registry: c.Registry, Gate: c.Gate}}
	c.Runner = session.NewRunner(c.Sessions, c.Models, c.Spend, c.People)
	c.Drafts = session.Drafts{Sessions: c.Sessions}
	c.Sharing = people.Sharing{People: c.People, Sessions: c.Sessions, Runner: c.Runner}
	return c, nil
}
