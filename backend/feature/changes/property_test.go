//go:build unix

package changes

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/testkit"
)

// play is a folder in which two sessions and a person work at random.
type play struct {
	*world
	r        *rapid.T
	sessions []*fixture
	turns    []Request
	// written holds what the person wrote and has not themselves overwritten.
	written map[string]bool
	count   int
}

var playNames = []string{"a", "b", "c", "a.gz", "dir", "dir/a", "dir/sub/b", "data", "data/a", "data/b"}

func (p *play) name() string { return rapid.SampledFrom(playNames).Draw(p.r, "name") }

// try runs a command that may fail, as a model's may.
func (p *play) try(text string) { p.shell("{ " + text + "; } 2>/dev/null; true") }

func unpacked(data []byte) string {
	for {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return string(data)
		}
		data, _ = io.ReadAll(reader)
	}
}

// save is the person's, unless a file or a folder is in the way.
func (p *play) save(name string) {
	p.count++
	text := fmt.Sprint("person ", p.count)
	if rapid.IntRange(0, 9).Draw(p.r, "size") == 0 {
		text += noise(byte(p.count), 300) // Past the limit, so it is never saved.
	}
	old, _ := os.ReadFile(p.path(name))
	p.try("mkdir -p $(dirname " + name + ")")
	if os.WriteFile(p.path(name), []byte(text), 0o644) != nil {
		return
	}
	delete(p.written, unpacked(old))
	p.written[text] = true
}

func (p *play) command() string {
	a, b := p.name(), p.name()
	return rapid.SampledFrom([]string{"mv " + a + " " + b, "gzip -f " + a, "gunzip -f a.gz", "rm -rf " + a, "cp -r " + a + " " + b,
		"echo agent >" + a, "mv " + a + " " + b + " && rm -r " + b, "mkdir -p " + a}).Draw(p.r, "command")
}

// act makes one call. During it the person may save, the other session may edit, and the app may be killed.
func (p *play) act(f *fixture, nested bool) {
	effect, name := command(p.command()), p.name()
	if nested || rapid.Bool().Draw(p.r, "edit") {
		effect = agent.Effect{Kind: agent.Edit, Path: p.path(name)}
	}
	if f.loss(effect) != "" {
		return // The person would be asked, and says no.
	}
	end := f.begin(effect)
	if effect.Kind == agent.Edit {
		p.count++
		p.try(fmt.Sprintf("mkdir -p $(dirname %s); echo agent %d >%[1]s", name, p.count))
	} else {
		p.try(effect.Command)
		switch rapid.IntRange(0, 3).Draw(p.r, "meanwhile") {
		case 0:
			p.save(p.name())
		case 1:
			p.act(p.sessions[1-slices.Index(p.sessions, f)], true)
		}
	}
	if !nested && rapid.IntRange(0, 7).Draw(p.r, "kill") == 0 {
		p.restart()
	} else {
		end()
	}
	if request := f.request(false); !slices.ContainsFunc(p.turns, func(r Request) bool { return r.Turn == request.Turn }) {
		p.turns = append(p.turns, request)
	}
}

func (p *play) restart() {
	p.kill()
	p.limits.fileBytes = 200
	testkit.Check(p.t, p.recover(p.t.Context()))
}

// undo ignores a turn with nothing to undo or redo.
func (p *play) undo(request Request) bool {
	_, err := p.Undo(p.t.Context(), request)
	if err != nil && !strings.Contains(err.Error(), "no recorded change") && !strings.Contains(err.Error(), "nothing to redo") {
		p.r.Fatal(err)
	}
	return err == nil
}

// missing lists what the person wrote that is neither in the folder nor among the kept copies.
func (p *play) missing(among map[string]bool) (lost []string) {
	found := map[string]bool{}
	for _, file := range slices.Concat(contentsIn(p.t, p.dir), contentsIn(p.t, p.keptPath(""))) {
		_, data, _ := strings.Cut(file, "=")
		found[unpacked([]byte(data))] = true
	}
	for text := range among {
		if !found[text] {
			lost = append(lost, text)
		}
	}
	return lost
}

func (p *play) files() string { return strings.Join(contentsIn(p.t, p.dir), "\n") }

// undoAndRedo checks that Undo hides nothing, and that Redo then gives back every byte.
func (p *play) undoAndRedo(request Request) {
	request.Redo = true
	p.undo(request)
	before, hidden := p.files(), p.missing(p.written)
	request.Redo = false
	if !p.undo(request) {
		return
	}
	if now := p.missing(p.written); slices.ContainsFunc(now, func(text string) bool { return !slices.Contains(hidden, text) }) {
		p.r.Fatalf("Undo hid %q", now)
	}
	if request.Redo = true; rapid.Bool().Draw(p.r, "kill") {
		p.restart()
	}
	if p.undo(request); p.files() != before {
		p.r.Fatalf("after Redo:\n%q\nbefore Undo:\n%q", p.files(), before)
	}
}

func TestNothingThatThePersonWroteIsLost(t *testing.T) {
	t.Parallel()
	testkit.SlowProperty(t, func(r *rapid.T) {
		f := newFixture(t, ".gitignore", "data\n")
		p := &play{world: f.world, r: r, sessions: []*fixture{f, f.newSession(0)}, written: map[string]bool{}}
		p.limits.fileBytes = 200
		for _, name := range []string{"a", "b", "dir/a", "data/a"} {
			p.save(name)
		}
		for range rapid.IntRange(1, 12).Draw(r, "steps") {
			f := rapid.SampledFrom(p.sessions).Draw(r, "session")
			switch step := rapid.IntRange(0, 9).Draw(r, "step"); {
			case step < 4:
				p.act(f, false)
			case step < 6:
				p.act(f.next(), false)
			case step < 8 || len(p.turns) == 0:
				p.save(p.name())
			case step == 8:
				request := rapid.SampledFrom(p.turns).Draw(r, "turn")
				if request.Redo = rapid.Bool().Draw(r, "redo"); rapid.Bool().Draw(r, "one file") {
					request.Paths = []string{p.name()}
				}
				p.undo(request)
			default:
				p.undoAndRedo(rapid.SampledFrom(p.turns).Draw(r, "turn"))
			}
		}
		// Whatever the agents deleted or overwrote comes within reach by undoing their turns, and stays so without the sessions.
		for _, request := range slices.Backward(p.turns) {
			p.undoAndRedo(request)
			p.undo(request)
		}
		for _, f := range p.sessions {
			f.delete()
		}
		testkit.Check(t, p.base.Clock.Sleep(t.Context(), 29*24*time.Hour))
		testkit.Check(t, p.sweep(t.Context()))
		if lost := p.missing(p.written); len(lost) > 0 {
			r.Fatalf("lost %q", lost)
		}
	})
}
