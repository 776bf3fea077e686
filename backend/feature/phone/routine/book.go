package routine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sidepocket/backend/base/deps"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/store"
)

// kept is how many routines there can be. The one unused for longest makes room.
const kept = 500

// Step is one step of a routine.
type Step struct {
	Mark
	Page Page   `json:"page,omitzero"`
	Tool string `json:"tool"`
	// Arguments lacks the values of Blanks. Aims holds the elements that it numbers, by their paths, apart from the target.
	Arguments string            `json:"arguments,omitempty"`
	Blanks    []Blank           `json:"blanks,omitempty"`
	Aims      map[string]Target `json:"aims,omitempty"`
	// Anywhere is true for a step that does the same on every screen.
	Anywhere bool `json:"anywhere,omitempty"`
	// Touch is where the finger went, as x and y in shares of the target, or of the screen when there is none.
	Touch []float64 `json:"touch,omitempty"`
	// Said is what the step did, in a sentence.
	Said string `json:"said"`
	// Replay is false for a step that a model must take each time, unless it has been given the values of Blanks.
	Replay bool `json:"replay"`
	// Noted is true when the model noted something on this screen, and Wording is a digest of all that it said.
	Noted   bool   `json:"noted,omitempty"`
	Wording string `json:"wording,omitempty"`
	// Alarms counts the screen's texts that told of a failure.
	Alarms int `json:"alarms,omitempty"`
	// Cut marks the last step of a routine whose task went on, with what needs the person or holds a password.
	Cut     bool     `json:"cut,omitempty"`
	Glimpse *Glimpse `json:"glimpse,omitempty"`
}

// Key says whose routine it is, and for what.
type Key struct{ Person, Phone, Task string }

func (k Key) gist() string { return strings.Join(strings.Fields(k.Task), " ") }

// Routine is a routine as people see it.
type Routine struct {
	ID      int64  `json:"id"`
	Task    string `json:"task"`
	Phone   string `json:"phone"`
	Enabled bool   `json:"enabled"`
	// Runs counts the times that the task has succeeded.
	Runs      int   `json:"runs"`
	UpdatedAt int64 `json:"updatedAt"`
	// Steps are sentences. Replayed counts those that need no model.
	Steps    []string `json:"steps"`
	Replayed int      `json:"replayed"`
}

// Changed is published when the routines change.
type Changed struct{}

// EventName implements event.Event.
func (Changed) EventName() string { return "routines" }

// Book stores the routines.
type Book struct {
	deps.Base
}

// Kept is a routine as tasks use it.
type Kept struct {
	ID    int64
	Task  string
	Steps []Step
}

// named lists a person's routines for a phone without their steps, the last used first, and finds the task's own among them.
func (b *Book) named(ctx context.Context, key Key) (all []Kept, own *Kept) {
	all, _ = store.All(ctx, b.DB, func(row store.Row) (k Kept, err error) { // Without them, the model takes each step.
		err = row.Scan(&k.ID, &k.Task)
		return k, err
	}, `SELECT id, gist FROM routines WHERE person = ? AND phone = ? ORDER BY gist = ? DESC, updated_at DESC, id DESC`, key.Person, key.Phone, key.gist())
	if i := slices.IndexFunc(all, func(k Kept) bool { return strings.EqualFold(k.Task, key.gist()) }); i >= 0 {
		own = &all[i]
	}
	return all, own
}

// Open returns a routine to replay. It has no steps when it is missing, off or unreadable.
func (b *Book) Open(ctx context.Context, id int64) Kept {
	found := Kept{ID: id}
	var encoded []byte
	err := b.DB.QueryRowContext(ctx, `SELECT gist, steps FROM routines WHERE id = ? AND enabled`, id).Scan(&found.Task, &encoded)
	if err != nil || json.Unmarshal(encoded, &found.Steps) != nil {
		return Kept{}
	}
	addBlanks(found.Steps)
	return found
}

// Find returns the steps to replay for a task, whatever its letter case.
func (b *Book) Find(ctx context.Context, key Key) []Step {
	_, own := b.named(ctx, key)
	if own == nil {
		return nil
	}
	steps := b.Open(ctx, own.ID).Steps
	respell(steps, own.Task, key.gist())
	return steps
}

// Others lists the routines that a task may choose from, the last used first. One with a routine of its own, even one that is off, has none.
func (b *Book) Others(ctx context.Context, key Key) (others []Kept) {
	all, own := b.named(ctx, key)
	for i := 0; i < len(all) && own == nil; i++ {
		if found := b.Open(ctx, all[i].ID); len(found.Steps) > 0 {
			others = append(others, found)
		}
	}
	return others
}

// Keep stores the steps with which a task has just succeeded, unless they shrink its routine. A routine that is off stays off.
func (b *Book) Keep(key Key, steps []Step) error {
	ctx := context.Background() // Like every write, it outlasts its run.
	var id int64
	if _, own := b.named(ctx, key); own != nil {
		id = own.ID
	}
	if known := b.Find(ctx, key); Shrinks(known, steps) {
		steps = known
	}
	encoded, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	return b.change(`UPDATE routines SET gist = ? WHERE id = ?;
		INSERT INTO routines (person, phone, gist, steps, updated_at) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET steps = excluded.steps, runs = runs + 1, updated_at = excluded.updated_at;
		DELETE FROM routines WHERE id IN (SELECT id FROM routines ORDER BY updated_at DESC, id DESC LIMIT -1 OFFSET ?)`,
		key.gist(), id, key.Person, key.Phone, key.gist(), string(encoded), b.Clock.Now().UnixMilli(), kept)
}

const selectRoutine = `SELECT id, gist, phone, enabled, runs, updated_at, steps FROM routines `

func scanRoutine(row store.Row) (r Routine, err error) {
	var encoded []byte
	var steps []Step
	if err = row.Scan(&r.ID, &r.Task, &r.Phone, &r.Enabled, &r.Runs, &r.UpdatedAt, &encoded); err == nil {
		err = json.Unmarshal(encoded, &steps)
	}
	for _, step := range steps {
		if r.Steps = append(r.Steps, step.Said); step.Replay {
			r.Replayed++
		}
	}
	return r, err
}

// List returns the routines, the last used first.
func (b *Book) List(ctx context.Context) ([]Routine, error) {
	return store.All(ctx, b.DB, scanRoutine, selectRoutine+`ORDER BY updated_at DESC, id DESC`)
}

// Get returns one routine.
func (b *Book) Get(ctx context.Context, id int64) (Routine, error) {
	r, err := scanRoutine(b.DB.QueryRowContext(ctx, selectRoutine+`WHERE id = ?`, id))
	return r, store.IfMissing(err, fault.New(fault.NotFound, "That routine is gone.").Fix("Run its task again to make a new one."))
}

// Enable turns a routine on or off.
func (b *Book) Enable(id int64, enabled bool) error {
	return b.change(`UPDATE routines SET enabled = ? WHERE id = ?`, enabled, id)
}

// Delete forgets a routine.
func (b *Book) Delete(id int64) error { return b.change(`DELETE FROM routines WHERE id = ?`, id) }

func (b *Book) change(query string, args ...any) error {
	err := b.DB.Exec(query, args...)
	if err == nil {
		b.Events.Publish(Changed{})
	}
	return err
}
