package testphone

import (
	"image"
	"image/color"
	"strings"
	"time"
)

// The packages on the phone.
const (
	LauncherApp = "com.android.launcher3"
	SettingsApp = "com.android.settings"
	NotesApp    = "com.example.notes"
	BankApp     = "com.example.bank"
	CameraApp   = "com.example.camera"
	ShopApp     = "com.example.shop"
	ContactsApp = "com.example.contacts"
	// PermissionApp is in front when Camera is opened, until its question is answered.
	PermissionApp = "com.google.android.permissioncontroller"
)

// SignInCode is the code that Bank accepts.
const SignInCode = "482913"

const (
	width, height = 720, 1440
	margin        = 32
	rowHeight     = 130
	rowsShown     = 9
	iconsInRow    = 4
)

// Note is a note that was saved in Notes.
type Note struct {
	Title, Body string
}

type app struct {
	pkg, name string
	colour    color.RGBA
}

func apps() []app {
	return []app{
		{SettingsApp, "Settings", color.RGBA{84, 110, 122, 255}},
		{NotesApp, "Notes", color.RGBA{230, 150, 20, 255}},
		{BankApp, "Bank", color.RGBA{20, 130, 100, 255}},
		{CameraApp, "Camera", color.RGBA{120, 80, 200, 255}},
		{ShopApp, "Shop", color.RGBA{200, 60, 90, 255}},
		{ContactsApp, "Contacts", color.RGBA{40, 110, 210, 255}},
	}
}

// switches is more than fit on the screen.
func switches() []string {
	return []string{
		"Wi-Fi", "Bluetooth", "Airplane mode", "Mobile data", "Hotspot", "Location", "Do not disturb",
		"Dark theme", "Auto-rotate", "Night light", "NFC", "Battery saver",
	}
}

// state is what the apps remember.
type state struct {
	app        string
	asleep     bool
	idle       time.Duration
	on         map[string]bool
	scroll     int
	text       map[string]string
	focus      string
	keyboard   bool
	notes      []Note
	signedIn   bool
	permission string
	ticks      int

	price, banner, balance string
	orders                 int
	contacts               []string
	scrolled               int

	everyday    everyday
	afterCursor int
	labels      map[string]string

	staged  *stage
	pressed []string

	guard      keyguard
	drags      []Drag
	sideloaded []string
	// log holds each line with its buffer's name.
	log [][2]string
	// keyboards says of each installed one whether it is enabled; ime is the one in use.
	keyboards           map[string]bool
	ime                 string
	clipboard           string
	previewUntil        time.Time
	latitude, longitude float64
}

func newState() state {
	return state{
		app: LauncherApp, on: map[string]bool{}, text: map[string]string{}, price: "$5.00", balance: "$1,240.50",
		labels: map[string]string{}, contacts: firstContacts(), keyboards: map[string]bool{OwnKeyboard: true}, ime: OwnKeyboard,
	}
}

func (s *state) open(app string) {
	if app == CameraApp && s.permission == "" {
		app = PermissionApp
	}
	s.app, s.focus, s.keyboard, s.everyday.page = app, "", false, ""
}

func (s *state) signIn() {
	if s.signedIn = strings.Contains(s.text["Email"], "@") && s.text["Code"] == SignInCode; s.signedIn {
		s.open(BankApp)
	}
}

// scene lays out the screen. The caller holds mu, also to run a widget's tap.
func (p *Phone) scene() scene {
	s := &p.state
	shown := scene{app: s.app, size: image.Pt(width, height)}
	if p.faults[Landscape] != 0 {
		shown.size = image.Pt(height, width)
	}
	if s.guard.locked {
		shown.app, shown.widgets = systemUI, p.lockScreen(shown.size)
		return shown
	}
	if s.staged != nil {
		shown.app, shown.widgets = s.staged.app, s.stagedWidgets(shown.size)
		return shown
	}
	if p.previewing() {
		shown.preview = s.clipboard
	}
	if s.keyboard {
		shown.keyboard = image.Rect(0, shown.size.Y*2/3, shown.size.X, shown.size.Y)
		shown.suggestion = s.clipboard
	}
	shown.widgets = s.everydayWidgets(shown.size, map[string]func(image.Point) []widget{
		LauncherApp: s.launcher, SettingsApp: s.settings, NotesApp: s.notesForm,
		BankApp: s.bank, CameraApp: s.camera, PermissionApp: s.permissionDialog,
		ShopApp: s.shop, ContactsApp: s.contactList,
	}[s.app])
	return shown
}

// band is a full-width area between the margins.
func band(size image.Point, top, tall int) image.Rectangle {
	return image.Rect(margin, top, size.X-margin, top+tall)
}

func heading(size image.Point, text string) widget {
	return widget{look: headingLook, id: "heading", text: text, box: band(size, 90, 90)}
}

func (s *state) field(name string, box image.Rectangle) widget {
	return widget{
		look: fieldLook, id: strings.ToLower(name), hint: name, text: s.text[name], box: box,
		focused: s.focus == name, password: name == "Code", tap: func() { s.focus, s.keyboard = name, true },
	}
}

func (s *state) launcher(size image.Point) []widget {
	widgets := []widget{heading(size, "Monday, 5 January")}
	side := (size.X - 2*margin) / iconsInRow
	for i, app := range s.installed() {
		box := image.Rect(margin, 260, margin+side, 450).Add(image.Pt(i%iconsInRow*side, i/iconsInRow*210))
		widgets = append(widgets, widget{look: iconLook, id: "icon", text: app.name, colour: app.colour, box: box, tap: func() { s.open(app.pkg) }})
	}
	return widgets
}

func (s *state) settings(size image.Point) []widget {
	const top = 200
	widgets := []widget{heading(size, "Settings"), {look: listLook, id: "list", box: image.Rect(0, top, size.X, min(top+rowsShown*rowHeight, size.Y))}}
	for i, name := range switches()[s.scroll:][:rowsShown] {
		if box := band(size, top+i*rowHeight, rowHeight); box.Max.Y <= size.Y {
			widgets = append(widgets, s.switchRow(name, box))
		}
	}
	return widgets
}

// notesForm has Save in reach while typing, and Clear where the keyboard covers it.
func (s *state) notesForm(size image.Point) []widget {
	clearForm := func() {
		s.text["Title"], s.text["Body"] = "", ""
		s.open(NotesApp)
	}
	widgets := []widget{
		heading(size, "Notes"), s.field("Title", band(size, 200, 100)), s.field("Body", band(size, 324, 200)),
		{look: buttonLook, id: "save", text: "Save", box: band(size, 548, 96), tap: func() {
			s.notes = append(s.notes, Note{s.text["Title"], s.text["Body"]})
			clearForm()
		}},
		{look: buttonLook, id: "clear", text: "Clear", box: band(size, height-170, 96), tap: clearForm},
	}
	for i, note := range s.notes[max(len(s.notes)-6, 0):] {
		widgets = append(widgets, widget{look: textLook, id: "note", text: "Saved: " + note.Title, box: band(size, 690+i*80, 70)})
	}
	return widgets
}

func (s *state) bank(size image.Point) []widget {
	if s.signedIn {
		return []widget{heading(size, "Your account"), {look: textLook, id: "balance", text: "Balance: " + s.balance, box: band(size, 200, 70)}}
	}
	return []widget{
		heading(size, "Sign in to Bank"), s.field("Email", band(size, 200, 100)), s.field("Code", band(size, 324, 100)),
		{look: buttonLook, id: "sign_in", text: "Sign in", box: band(size, 448, 96), tap: s.signIn},
	}
}

func (s *state) camera(size image.Point) []widget {
	return []widget{heading(size, "Camera"), {look: textLook, id: "status", text: "Access is " + s.permission, box: band(size, 200, 70)}}
}

func (s *state) permissionDialog(size image.Point) []widget {
	widgets := []widget{{look: textLook, id: "permission_message", text: "Allow Camera to take pictures?", box: band(size, 220, 80)}}
	for i, choice := range [][3]string{
		{"permission_allow_foreground_only_button", "While using the app", "allowed"},
		{"permission_allow_one_time_button", "Only this time", "allowed"},
		{"permission_deny_button", "Don't allow", "denied"},
	} {
		widgets = append(widgets, widget{look: buttonLook, id: choice[0], text: choice[1], box: band(size, 330+i*112, 96), tap: func() {
			s.permission = choice[2]
			s.open(CameraApp)
		}})
	}
	return widgets
}
