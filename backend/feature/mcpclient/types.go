package mcpclient

// State is how a server stands.
type State string

// The states.
const (
	Off State = "off"
	// Idle is not connected, and connects at the next call. So does Failed.
	Idle       State = "idle"
	Connecting State = "connecting"
	Connected  State = "connected"
	Failed     State = "failed"
	// NeedsSignIn is Failed for want of a browser sign-in.
	NeedsSignIn State = "signIn"
)

// Overview is what Menu → MCP servers shows.
type Overview struct {
	// On is false while the whole module is turned off.
	On      bool     `json:"on"`
	Servers []Server `json:"servers"`
	// Searched is true when there are so many tools that models find them by search.
	Searched bool `json:"searched"`
}

// Server is a server as people see it. It holds no secret.
type Server struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Remote bool   `json:"remote"`
	// Place is the program's name, or the host.
	Place   string `json:"place"`
	Enabled bool   `json:"enabled"`
	State   State  `json:"state"`
	// Problem is the last failure, until a connection works again.
	Problem string `json:"problem"`
	// Log is the end of what the program printed.
	Log   string `json:"log"`
	Tools []Tool `json:"tools"`
	// Prompts lists its slash commands, and Resources counts what can be mentioned.
	Prompts   []string `json:"prompts"`
	Resources int      `json:"resources"`
	SignedIn  bool     `json:"signedIn"`
}

// Tool is one of a server's tools.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// ReadOnly is the server's own word.
	ReadOnly bool `json:"readOnly"`
	// Skipped says why models are not offered it, or is "".
	Skipped string `json:"skipped"`
}

// Changed is published when anything in the Overview may have changed.
type Changed struct{}

// EventName implements event.Event.
func (Changed) EventName() string { return "mcp" }
