package extension

// State is whether a module runs.
type State string

// The states.
const (
	Off State = "off"
	On  State = "on"
	// Partial is a module that runs, and uses something that is missing here.
	Partial State = "partial"
	// Failed is a module that is turned on, but has no version that runs.
	Failed State = "failed"
)

// Info is a module as the Extensions screen shows it. Tools, Commands and Settings are known only while it runs.
type Info struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// File is the whole path, or "" for a built-in.
	File    string `json:"file"`
	Builtin bool   `json:"builtin"`
	Enabled bool   `json:"enabled"`
	State   State  `json:"state"`
	// Error is the last failure, with file and line. It may be set while an older version stays on.
	Error string `json:"error"`
	// Missing lists what it uses that is not here: what its code shows, and what it has since reached for.
	Missing  []string       `json:"missing"`
	Tools    []string       `json:"tools"`
	Commands []string       `json:"commands"`
	Settings []SettingField `json:"settings"`
	// Client is true while the module has a browser module.
	Client bool `json:"client"`
	// Version grows with each load.
	Version int `json:"version"`
}

// SettingField is one setting that a module declares, with its value.
type SettingField struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Type is boolean, text, number or choice.
	Type        string   `json:"type"`
	Placeholder string   `json:"placeholder"`
	Secret      bool     `json:"secret"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	Choices     []Choice `json:"choices"`
	// Value is JSON text: the person's value, else the default, else null. It is always null for a secret.
	Value string `json:"value"`
	// Set is true when the person has given a value.
	Set bool `json:"set"`
}

// Choice is one value of a choice setting.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// Response is a route's answer. With a status of 400 or more, Body is {"error": "…"}.
type Response struct {
	Status int `json:"status"`
	// Body is JSON text.
	Body string `json:"body"`
}

// Changed is published when anything that List shows has changed.
type Changed struct{}

// EventName implements event.Event.
func (Changed) EventName() string { return "extensions" }

// SettingsChanged is published when the owner has changed one of a module's settings.
type SettingsChanged struct {
	Module string `json:"module"`
}

// EventName implements event.Event.
func (SettingsChanged) EventName() string { return "extensionSettings" }

// Event is what a module sends to its browser module.
type Event struct {
	Module string `json:"module"`
	Event  string `json:"event"`
	// Data is JSON text.
	Data string `json:"data"`
}

// EventName implements event.Event.
func (Event) EventName() string { return "extensionEvent" }
