// Package instance makes one process the owner of a data folder, and lets other processes of the same user
// hand it their arguments and streams over a socket in that folder, or on Windows a named pipe.
package instance

import (
	"encoding/json"
	"runtime"
	"strings"
	"sync"
)

const (
	lockName = "sidepocket.lock"
	// maxInput is the most that a command reads from standard input.
	maxInput = 8 << 20
)

// Request is what a process asks of the owner.
type Request struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir"`
	Env  []string `json:"env"`
	// Window asks for the window. Env then leads to the person's display.
	Window bool `json:"window"`
	// CanPrompt is true when a person is at standard input; OutputIsTerminal when one watches standard output.
	CanPrompt        bool `json:"canPrompt"`
	OutputIsTerminal bool `json:"outputIsTerminal"`
}

// Getenv reads a variable of the process that asks.
func (r Request) Getenv(name string) string {
	for _, pair := range r.Env {
		if key, value, _ := strings.Cut(pair, "="); key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
			return value
		}
	}
	return ""
}

// Input is a way to read standard input.
type Input string

// The ways to read.
const (
	Line Input = "line"
	// Secret is a line that the terminal does not show.
	Secret Input = "secret"
	All    Input = "all"
	// Chunk is whatever has arrived, for a stream.
	Chunk Input = "chunk"
)

// frame is one JSON line on the connection, after the Request. One field is set.
type frame struct {
	// From the owner.
	Accepted bool   `json:"accepted,omitempty"`
	Stdout   []byte `json:"stdout,omitempty"`
	Stderr   []byte `json:"stderr,omitempty"`
	Read     Input  `json:"read,omitempty"`
	Exit     *int   `json:"exit,omitempty"`
	// To the owner.
	Input     *[]byte `json:"input,omitempty"`
	Interrupt bool    `json:"interrupt,omitempty"`
}

// wire is one end of a connection. Several goroutines may send.
type wire struct {
	mu      sync.Mutex
	encoder *json.Encoder
	decoder *json.Decoder
}

func newWire(conn connection) *wire {
	return &wire{encoder: json.NewEncoder(conn), decoder: json.NewDecoder(conn)}
}

func (w *wire) send(value any) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.encoder.Encode(value)
}
