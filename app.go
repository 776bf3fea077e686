package main

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"runtime"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	wailsruntime "github.com/wailsapp/wails/v2/pkg/runtime"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/extension/browser"
	"sidepocket/backend/front/desktop"
	"sidepocket/backend/front/desktop/bindings"
)

const title = "Sidepocket"

var (
	//go:embed all:frontend/dist
	page embed.FS
	//go:embed build/appicon.png
	appIcon []byte
	//go:embed build/tray/*.png build/tray/*.ico
	trayIcons embed.FS
)

// Every window system wants its calls on the thread that started the process.
func init() { runtime.LockOSThread() }

// services is what the page may call.
func services(deps bindings.Deps) []any {
	return []any{
		&bindings.Window{Deps: deps}, &bindings.Sessions{Deps: deps}, &bindings.Approvals{Deps: deps}, &bindings.Changes{Deps: deps},
		&bindings.Review{Deps: deps}, &bindings.Files{Deps: deps},
		&bindings.Providers{Deps: deps}, &bindings.Phones{Deps: deps}, &bindings.Notices{Deps: deps},
		&bindings.Assistant{Deps: deps}, &bindings.Workspace{Deps: deps}, &bindings.Memory{Deps: deps}, &bindings.Schedules{Deps: deps},
		&bindings.Spend{Deps: deps}, &bindings.People{Deps: deps}, &bindings.Extensions{Deps: deps},
		&bindings.Goals{Deps: deps}, &bindings.Todos{Deps: deps}, &bindings.Browsers{Deps: deps}, &bindings.Watches{Deps: deps}, &bindings.MCP{Deps: deps},
		&bindings.Background{Deps: deps}, &bindings.Worktrees{Deps: deps},
	}
}

// window implements launch.Desktop with Wails.
type window struct{}

func (window) Check() error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return noDisplay("neither DISPLAY nor WAYLAND_DISPLAY is set")
	}
	return nil
}

func (window) Run(ctx context.Context, app *backend.App, raise <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	icons, err := fs.Sub(trayIcons, "build/tray")
	if err != nil {
		return err
	}
	shell := desktop.NewShell(app, icons)
	defer shell.Shutdown()
	width, height := shell.Size()
	return run(&options.App{
		Width: width, Height: height, MinWidth: desktop.MinWidth, MinHeight: desktop.MinHeight,
		HideWindowOnClose:        desktop.ClosingHidesNatively,
		EnableDefaultContextMenu: true,
		AssetServer:              desktop.Assets(page, app.Media, desktop.FolderPictures(app, browser.Handler(app.Extensions))),
		Menu:                     shell.MenuBar(page),
		Bind:                     services(bindings.NewDeps(ctx, app, shell)),
		ErrorFormatter:           bindings.ErrorFormatter(app),
		OnStartup:                func(wails context.Context) { shell.Startup(ctx, wails, raise) },
		OnBeforeClose:            shell.BeforeClose,
	})
}

func (window) ShowError(failure error) {
	// The failure is on standard error already, should this fail too.
	_ = run(&options.App{AssetServer: &assetserver.Options{Assets: page}, OnStartup: func(ctx context.Context) {
		_, _ = wailsruntime.MessageDialog(ctx, wailsruntime.MessageDialogOptions{
			Type: wailsruntime.ErrorDialog, Title: title + " cannot open", Message: failure.Error(),
		})
		wailsruntime.Quit(ctx)
	}})
}

func run(app *options.App) (err error) {
	defer func() {
		// Wails panics when GTK cannot reach the display.
		if panicked := recover(); panicked != nil {
			err = noDisplay(panicked)
		}
	}()
	desktop.CloseInspector()
	app.Title, app.StartHidden = title, true
	app.Linux = &linux.Options{Icon: appIcon, ProgramName: "sidepocket", WebviewGpuPolicy: linux.WebviewGpuPolicyNever}
	app.Mac = &mac.Options{About: &mac.AboutInfo{Title: title, Message: "Version " + backend.Version, Icon: appIcon}}
	return wails.Run(app)
}

func noDisplay(cause any) error {
	return fault.New(fault.Failed, "The window cannot open: %v.", cause).Fix("Start it from a desktop, or use a command: see `sidepocket --help`.")
}
