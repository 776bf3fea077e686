package task

import (
	"fmt"
	"slices"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// appsBudget, in bytes, holds about 120 package names.
	appsBudget = 3000
	// leastLabels is the room for labels that a list keeps in any case.
	leastLabels = 1500
)

func (p prompt) appList() string {
	switch {
	case p.view == nil:
		return ""
	case p.apps == nil:
		return "The phone would not list its apps. launch_app may still open one whose package name you know."
	}
	apps := p.appsWithin(appsBudget >> p.halved)
	text := fenced("apps", strings.Join(lists.Map(apps, p.listed), " "))
	if more := len(p.apps) - len(apps); more > 0 {
		text += fmt.Sprintf("\n%d more are not listed; `pm list packages` in the shell names them.", more)
	}
	return text
}

// listed is an app's label where the phone gave one, which is shorter than its package and says more.
func (p prompt) listed(app string) string {
	if p.labels[app] == "" {
		return app
	}
	return safetext.Quoted(appNames{p.apps, p.labels}.of(app), 300)
}

// appsWithin puts the apps that the task names first when not all fit in room bytes.
func (p prompt) appsWithin(room int) []string {
	apps := p.apps
	if len(strings.Join(lists.Map(apps, p.listed), " ")) > room {
		named := p.namedApps()
		apps = slices.Concat(named, slices.DeleteFunc(slices.Clone(apps), func(app string) bool { return slices.Contains(named, app) }))
	}
	shown := 0
	for ; shown < len(apps) && len(p.listed(apps[shown])) < room; shown++ {
		room -= len(p.listed(apps[shown])) + 1
	}
	return apps[:shown]
}

func (p prompt) namedApps() []string {
	task := strings.ToLower(strings.Join(p.task.messages, " "))
	return slices.DeleteFunc(slices.Clone(p.apps), func(app string) bool {
		if label := p.labels[app]; label != "" && strings.Contains(task, strings.ToLower(label)) {
			return false
		}
		return !slices.ContainsFunc(strings.Split(strings.ToLower(app), ".")[1:], func(word string) bool {
			return len(word) > 3 && word != "android" && strings.Contains(task, word)
		})
	})
}

// screen describes the view, with its list in about room bytes.
func (p prompt) screen(room int) string {
	v := p.view
	if v == nil {
		return "No phone is connected, or the default one is away, so there is no screen. If the task needs one, finish with success false, and say to connect it (Menu → Devices) and retry."
	}
	lines := []string{fmt.Sprintf("App: %s. Size: %dx%d; give coordinates in this size.", v.App, v.Picture.X, v.Picture.Y)}
	if space := v.Space(); space != v.Picture {
		lines[0] = fmt.Sprintf("App: %s. Give coordinates from 0 to %d on both axes, whatever the picture's shape.", v.App, space.X)
	}
	add := func(when bool, line string) {
		if when {
			lines = append(lines, line)
		}
	}
	add(p.labels[v.App] != "", "It is called "+p.listed(v.App)+".")
	black := v.Frame != nil && v.Frame.Black && len(v.Elements) > 0
	add(p.withPicture() && !black, "The screenshot is attached, with each listed element outlined and numbered.")
	add(p.withPicture() && black, "The screenshot is black because this app blocks screenshots. Work from the element list.")
	add(!p.vision, "There is no screenshot, because you cannot be sent pictures. Work from the element list.")
	add(p.vision && v.Frame == nil, "There is no screenshot: "+v.NoFrame+". Work from the element list.")
	add(v.Moving, "The screen is still moving, so positions may be a little behind.")
	add(!v.Keyboard.Empty(), "The keyboard is showing.")
	add(p.withPicture() && len(v.Suggestions()) > 0, "The keyboard's top is painted over.")
	add(v.NoTree != "", "There is no element list: "+v.NoTree+". So nothing but your `irreversible` stops a tap that pays or deletes.")
	add(v.NoTree == "" && len(v.Elements) == 0, "This screen reports no elements.")
	add(len(v.Elements) > 0, fenced("elements", listWithin(v, room)))
	add(v.Omitted > 0, fmt.Sprintf("%d more elements are not listed.", v.Omitted))
	return strings.Join(lines, "\n")
}

// listWithin shortens the labels toward room bytes. Every element stays, since the picture numbers them all.
func listWithin(view *screen.View, room int) string {
	list := view.List(screen.MaxLabels)
	for labels := screen.MaxLabels; len(list) > room && labels > leastLabels; {
		labels /= 2
		list = view.List(labels)
	}
	return list
}
