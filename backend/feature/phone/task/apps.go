package task

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/android"
	"sidepocket/backend/feature/phone/screen"
)

// usualNames is for the common apps whose package does not say what they are called.
var usualNames = map[string]string{
	"com.android.vending": "Play Store", "com.google.android.gm": "Gmail", "com.google.android.googlequicksearchbox": "Google",
	"com.google.android.apps.nbu.files": "Files", "com.google.android.apps.docs": "Drive", "com.google.android.GoogleCamera": "Camera",
	"com.sec.android.app.clockpackage": "Clock", "com.sec.android.app.myfiles": "My Files", "com.facebook.katana": "Facebook",
	"com.facebook.orca": "Messenger", "com.zhiliaoapp.musically": "TikTok", "org.thoughtcrime.securesms": "Signal", "com.tencent.mm": "WeChat",
	"com.whatsapp": "WhatsApp", "com.google.android.youtube": "YouTube", "com.android.systemui": "Android", screen.UnknownApp: "an unknown app",
	"deskclock": "Clock", "messaging": "Messages", "mms": "Messages", "dialer": "Phone", "documentsui": "Files", "camera2": "Camera", "permissioncontroller": "Android",
}

var commonParts = strings.Fields("android google samsung sec app apps example mobile client")

// guessName serves where the phone gave no label.
func guessName(app string) string {
	parts := strings.Split(app, ".")
	parts = slices.DeleteFunc(parts[min(1, len(parts)-1):], func(part string) bool { return part == "" || slices.Contains(commonParts, part) })
	switch {
	case usualNames[app] != "":
		return usualNames[app]
	case len(parts) == 0:
		return app
	case len(parts) == 1 && usualNames[parts[0]] != "":
		return usualNames[parts[0]]
	case isLauncher(app):
		return "the home screen"
	}
	for i, part := range parts {
		parts[i] = strings.ToUpper(part[:1]) + part[1:]
	}
	return strings.Join(parts, " ")
}

// appNames knows what a phone's apps are called.
type appNames struct {
	apps   []string
	labels map[string]string
}

func (n appNames) plain(app string) string {
	if label := n.labels[app]; label != "" {
		return label
	}
	return guessName(app)
}

func (n appNames) called(name string, nameOf func(string) string) []string {
	return slices.DeleteFunc(slices.Clone(n.apps), func(app string) bool { return !strings.EqualFold(nameOf(app), name) })
}

// of is how a person is told of an app. Any app can take another's label, so a shared one comes with its package.
func (n appNames) of(app string) string {
	name := n.plain(app)
	if slices.ContainsFunc(n.called(name, n.plain), func(other string) bool { return other != app }) {
		return name + " (" + app + ")"
	}
	return name
}

// find gives the package that a name stands for. The usual English name serves on a phone in another language too.
func (n appNames) find(name string) (string, error) {
	name = strings.Trim(name, `“”" `)
	if slices.Contains(n.apps, name) {
		return name, nil
	}
	for _, nameOf := range []func(string) string{n.plain, guessName, func(app string) string { return n.plain(app) + " (" + app + ")" }} {
		if found := n.called(name, nameOf); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return "", fmt.Errorf("several apps have that name, so give one of %s", strings.Join(found, ", "))
		}
	}
	if !screen.IsPackage(name) || !strings.Contains(name, ".") {
		return "", fmt.Errorf("no app is called %s. Choose one from the list of apps", safetext.Quoted(name, 60))
	}
	return name, nil
}

func (p *policy) names() appNames { return appNames{p.apps, p.labels} }

// readApps lists the apps with their labels. The prompt says when the list is missing.
func (p *policy) readApps(ctx context.Context, phone *android.Phone) {
	if p.apps, _ = phone.Apps(ctx); p.apps != nil && p.Labels != nil {
		p.labels = p.Labels(ctx, p.setup.Session.Phone, phone, p.apps)
	}
}

type launchArgs struct {
	PackageName string `json:"packageName" jsonschema:"Or its name"`
}

// launch is the gesture of opening an app that has been found.
type launch struct {
	Package string
	Name    string
}

func (l launch) aim(*screen.View) (move, error) {
	return move{
		done: "Opened " + safetext.Quoted(l.Name, 300) + ".", anywhere: true,
		perform: func(ctx context.Context, phone *android.Phone) error { return phone.Launch(ctx, l.Package) },
	}, nil
}

func prepareLaunch(ctx context.Context, call agent.Invocation, args launchArgs) (agent.Action, error) {
	p, err := policyWithView(call)
	if err != nil {
		return agent.Action{}, err
	}
	app, err := p.names().find(args.PackageName)
	if err != nil {
		return agent.Action{}, err
	}
	return prepareGesture(ctx, call, launch{app, p.names().of(app)})
}

// withBothNames gives a checked call of launch_app its package, which a routine goes by, and the name that people read.
func (p *policy) withBothNames(arguments json.RawMessage) json.RawMessage {
	var fields map[string]any
	_ = json.Unmarshal(arguments, &fields) // It was validated and prepared.
	app, _ := p.names().find(fmt.Sprint(fields["packageName"]))
	fields["packageName"], fields["appName"] = app, p.names().of(app)
	named, _ := json.Marshal(fields)
	return named
}
