package testphone

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
)

// The packages that InstallEverydayApps adds.
const (
	ClockApp    = "com.google.android.deskclock"
	MessagesApp = "com.google.android.apps.messaging"
	DiallerApp  = "com.google.android.dialer"
	CalendarApp = "com.google.android.calendar"
	MapsApp     = "com.google.android.apps.maps"
	ChromeApp   = "com.android.chrome"
)

// form is a page of fields. One without an opener is its app's first page, and one without a button is sent with Enter.
type form struct {
	app, title, opener, button string
	fields, switches           []string
}

func forms() []form {
	return []form{
		{app: ClockApp, title: "Alarm", opener: "Add alarm", button: "OK", fields: []string{"Hour", "Minute", "Label"}},
		{app: ClockApp, title: "Timer", opener: "Add timer", button: "Start", fields: []string{"Minutes"}},
		{app: MessagesApp, title: "Message", opener: "Start chat", button: "Send", fields: []string{"To", "Text"}},
		{app: DiallerApp, title: "Call", button: "Call", fields: []string{"Number"}},
		{app: CalendarApp, title: "Event", opener: "New event", button: "Save", fields: []string{"Event title", "Date", "Time"}},
		{app: MapsApp, title: "Place", fields: []string{"Search here"}},
		{app: ChromeApp, title: "Page", fields: []string{"Address"}},
		{app: ContactsApp, title: "Contact", opener: "Create", button: "Save", fields: []string{"Name", "Phone"}},
		{
			app: ShopApp, title: "Address", opener: "Address", button: "Save",
			fields: []string{"Full name", "Street", "City", "Postcode"}, switches: []string{"Leave at the door", "Buy insurance"},
		},
	}
}

// everyday is what those apps remember.
type everyday struct {
	installed bool
	// page is the title of the form in front, the name of a contact, or a switch that has a page of Settings to itself.
	page  string
	saved []string
}

// InstallEverydayApps adds a clock, messages, a dialler, a calendar, maps and a browser, and gives Contacts and Shop a form each.
func (p *Phone) InstallEverydayApps() { p.locked(func() { p.state.everyday.installed = true }) }

// Reset takes the phone to its home screen, and makes its apps forget what was done in them.
func (p *Phone) Reset() {
	p.locked(func() {
		installed := p.state.everyday.installed
		p.state = newState()
		p.state.everyday.installed = installed
	})
}

// Saved lists what those apps have saved, sent, called or shown, each as a form's title and values: "Alarm: 7, 30, Gym".
func (p *Phone) Saved() []string {
	return read(p, func() []string { return slices.Clone(p.state.everyday.saved) })
}

func (s *state) installed() []app {
	all := apps()
	if s.everyday.installed {
		blue := color.RGBA{50, 100, 200, 255}
		all = append(all, app{ClockApp, "Clock", blue}, app{MessagesApp, "Messages", blue}, app{DiallerApp, "Phone", blue},
			app{CalendarApp, "Calendar", blue}, app{MapsApp, "Maps", blue}, app{ChromeApp, "Chrome", blue})
	}
	return all
}

func (s *state) formInFront() (form, bool) {
	for _, f := range forms() {
		if s.everyday.installed && f.app == s.app && (f.opener == "" || f.title == s.everyday.page) {
			return f, true
		}
	}
	return form{}, false
}

// show opens a form with these values in its first fields.
func (s *state) show(title string, values ...string) {
	f := forms()[slices.IndexFunc(forms(), func(f form) bool { return f.title == title })]
	s.open(f.app)
	s.everyday.page = title
	for i, name := range f.fields {
		if s.text[name] = ""; i < len(values) {
			s.text[name] = values[i]
		}
	}
}

// submit saves the form in front, and empties it.
func (s *state) submit() {
	f, _ := s.formInFront()
	var values []string
	for _, name := range f.fields {
		values, s.text[name] = append(values, s.text[name]), ""
	}
	for _, name := range f.switches {
		if s.on[name] {
			values, s.on[name] = append(values, name), false
		}
	}
	s.everyday.saved = append(s.everyday.saved, f.title+": "+strings.TrimRight(strings.Join(values, ", "), ", "))
	s.open(f.app)
}

// everydayWidgets is the page in front, given what the app shows without these additions.
func (s *state) everydayWidgets(size image.Point, own func(image.Point) []widget) []widget {
	page := s.everyday.page
	if f, ok := s.formInFront(); ok {
		return s.formWidgets(size, f)
	}
	switch {
	case s.app == SettingsApp && page != "":
		return []widget{heading(size, page), s.switchRow(page, band(size, 200, rowHeight))}
	case s.app == ContactsApp && page != "":
		number := fmt.Sprintf("Mobile: 555 01%02d", slices.Index(s.contacts, page)+1)
		return []widget{heading(size, page), {look: textLook, id: "number", text: number, box: band(size, 200, 70)}}
	}
	var widgets []widget
	if own != nil {
		widgets = own(size)
	} else {
		name := s.installed()[slices.IndexFunc(s.installed(), func(a app) bool { return a.pkg == s.app })].name
		widgets = append(s.savedWidgets(size, 330), heading(size, name))
	}
	box := image.Rect(size.X-margin-210, 96, size.X-margin, 176)
	for _, f := range forms() {
		if s.everyday.installed && f.app == s.app {
			widgets = append(widgets, widget{look: buttonLook, id: "add", text: f.opener, box: box, tap: func() { s.show(f.title) }})
			box = box.Add(image.Pt(0, 100))
		}
	}
	return widgets
}

func (s *state) switchRow(name string, box image.Rectangle) widget {
	return widget{look: switchLook, text: name, checked: s.on[name], box: box, tap: func() { s.on[name] = !s.on[name] }}
}

// formWidgets has its button in reach while typing, and the keyboard covers what comes after the sixth row.
func (s *state) formWidgets(size image.Point, f form) []widget {
	widgets := []widget{heading(size, f.title)}
	if f.button != "" {
		widgets = append(widgets, widget{look: buttonLook, id: strings.ToLower(f.button), text: f.button, box: image.Rect(size.X-margin-210, 96, size.X-margin, 176), tap: s.submit})
	}
	top := 200
	for _, name := range f.fields {
		widgets, top = append(widgets, s.field(name, band(size, top, 100))), top+160
	}
	for _, name := range f.switches {
		widgets, top = append(widgets, s.switchRow(name, band(size, top+130, rowHeight))), top+rowHeight
	}
	if f.opener == "" {
		widgets = append(widgets, s.savedWidgets(size, top)...)
	}
	return widgets
}

// savedWidgets shows the last that the app in front saved.
func (s *state) savedWidgets(size image.Point, top int) []widget {
	for _, entry := range slices.Backward(s.everyday.saved) {
		if slices.ContainsFunc(forms(), func(f form) bool { return f.app == s.app && strings.HasPrefix(entry, f.title+": ") }) {
			return []widget{{look: textLook, id: "saved", text: entry, box: band(size, top+300, 70)}}
		}
	}
	return nil
}
