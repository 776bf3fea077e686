package backend

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/doctor"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/browser"
	"sidepocket/backend/feature/phone"
)

// Doctor checks what the app needs of this computer.
func (a *App) Doctor() doctor.Doctor {
	return doctor.Doctor{
		// Local models and keys in the environment work without it.
		{Name: "keychain", Optional: true, Run: func(ctx context.Context) (string, error) {
			return "Keys can be stored.", a.keychain.Check(ctx)
		}},
		{Name: "models", Run: a.checkModels},
		{Name: "adb", Optional: true, Run: a.checkPhones},
		{Name: "sandbox", Optional: true, Run: func(ctx context.Context) (string, error) {
			return "Commands are confined to their folder.", a.Sandbox.Check(ctx, agent.Session{Folder: filepath.Join(a.DataDir, "workspace")})
		}},
		doctor.Browser(a.Getenv),
		{Name: "chromium", Optional: true, Run: func(context.Context) (string, error) {
			program, err := browser.Find(a.Getenv)
			return "Agents browse with " + program + ".", err
		}},
		{Name: "database", Run: func(ctx context.Context) (string, error) {
			return filepath.Join(a.DataDir, deps.DatabaseName) + " is sound.", a.DB.Check(ctx)
		}},
	}
}

func (a *App) checkModels(ctx context.Context) (string, error) {
	chosen := a.Models.Default(ctx).Model
	if _, err := a.Models.Resolve(ctx, chosen); err != nil {
		return "", err
	}
	if problem := a.Models.Problem(ctx, chosen, true); problem != "" {
		return "", errors.New(problem)
	}
	return fmt.Sprintf("New sessions use %s, which works.", chosen), nil
}

func (a *App) checkPhones(ctx context.Context) (string, error) {
	list := a.Phones.Devices(ctx)
	if list.Problem != "" {
		return "", errors.New(list.Problem)
	}
	var ready []string
	for _, device := range list.Devices {
		if device.Problem != "" {
			return "", errors.New(device.Problem)
		}
		if device.ASCIIOnly {
			return "", errors.New(device.Name + " is connected. " + phone.ASCIIOnlyNote)
		}
		ready = append(ready, device.Name)
	}
	return "Ready: " + strings.Join(ready, ", ") + ".", nil
}
