package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

const elementKey = "elementId"

// valueKeys names the arguments of a tool that hold what the person wants entered, in the order in which people say them.
func valueKeys(tool string) []string {
	return map[string][]string{typeTool: {"text"}, fillTool: {"value"}, openTool: {"target", "text"}, scrollToTool: {"text"}}[tool]
}

// arguments is a call's, decoded.
type arguments map[string]any

func decode(encoded string) arguments {
	decoded := arguments{}
	decoder := json.NewDecoder(strings.NewReader(encoded))
	decoder.UseNumber()
	if decoder.Decode(&decoded) != nil || decoded == nil { // What is then missing is refused like a model's.
		return arguments{}
	}
	return decoded
}

func (a arguments) String() string {
	encoded, _ := json.Marshal(a) // Plain data.
	return string(encoded)
}

// objects visits the arguments and the objects in their lists. A key's path is the prefix and the key.
func (a arguments) objects(visit func(prefix string, object arguments)) {
	visit("", a)
	for _, key := range slices.Sorted(maps.Keys(a)) {
		items, _ := a[key].([]any)
		for i, item := range items {
			if object, ok := item.(map[string]any); ok {
				visit(fmt.Sprintf("%s.%d.", key, i), object)
			}
		}
	}
}

// set replaces what a path leads to.
func (a arguments) set(path string, value any) {
	a.objects(func(prefix string, object arguments) {
		if key, ok := strings.CutPrefix(path, prefix); ok && object[key] != nil {
			object[key] = value
		}
	})
}

func (a arguments) element(view *screen.View) (screen.Element, bool) {
	id, _ := strconv.Atoi(fmt.Sprint(a[elementKey])) // None is numbered 0.
	element, err := numbered(view, id)
	return element, err == nil
}

// aimsOf lists the elements that a call names by their numbers, apart from its target.
func aimsOf(view *screen.View, target *screen.Element, given arguments) (aims map[string]routine.Target) {
	given.objects(func(prefix string, object arguments) {
		if e, ok := object.element(view); ok && (prefix != "" || target == nil || target.ID != e.ID) {
			if aims == nil {
				aims = map[string]routine.Target{}
			}
			aims[prefix+elementKey] = routine.NewTarget(view, e)
		}
	})
	return aims
}

// typedBlanks lists the values of a call.
func typedBlanks(view *screen.View, target *screen.Element, tool string, given arguments) (blanks []routine.Blank) {
	given.objects(func(prefix string, object arguments) {
		field, _ := object.element(view)
		if field.ID == 0 && target != nil {
			field = *target
		}
		kind, _ := object["kind"].(string)
		// A switch's state and a page of Settings are part of the way.
		if (tool == fillTool && field.Kind != screen.Field) || (tool == openTool && strings.EqualFold(strings.TrimSpace(kind), "settings")) {
			return
		}
		for _, key := range valueKeys(tool) {
			name := cmp.Or(map[string]string{openTool: kind + " " + key, scrollToTool: "the row to find"}[tool], field.Label, field.Resource, "text")
			if value, _ := object[key].(string); value != "" {
				blanks = append(blanks, routine.Blank{Name: name, Path: prefix + key, Value: value})
			}
		}
	})
	return blanks
}

// rowBlank is for a tap on what a value names: the result of a search, or the one of several rows that the task says.
func rowBlank(view *screen.View, target *screen.Element, said string, entered []string) []routine.Blank {
	if target == nil || target.Kind == screen.Field || isLauncher(view.App) {
		return nil
	}
	name := routine.RowName(*target)
	for _, value := range slices.Backward(entered) {
		if row := routine.Without(name, value); row != name {
			return []routine.Blank{{Name: string(target.Kind), Row: row, Value: value}}
		}
	}
	if len([]rune(name)) > 1 && routine.IsRow(view, *target) && routine.Quotes(said, name) { // One character is a keypad's.
		return []routine.Blank{{Name: "the " + string(target.Kind) + " to tap", Row: routine.Hole, Value: name}}
	}
	return nil
}

// entered lists the values that the task has put into the phone so far.
func (r record) entered() (values []string) {
	for _, s := range r.steps {
		if s.Step != nil && !s.failed {
			for _, blank := range s.Step.Blanks {
				values = append(values, blank.Value)
			}
		}
	}
	return values
}

// openBlanks takes the values out of a step's arguments, and numbers them after those that values has.
// It keeps only those that the task says, and reports whether that is all of them.
func openBlanks(learned *routine.Step, task string, values *[]string) (whole bool) {
	whole = true
	given := decode(learned.Arguments)
	learned.Blanks = slices.Clone(learned.Blanks)
	for i := range learned.Blanks {
		blank := &learned.Blanks[i]
		blank.Number = slices.IndexFunc(*values, func(value string) bool { return blank.Row != "" && strings.EqualFold(value, blank.Value) })
		isNew := blank.Number < 0
		if isNew {
			blank.Number, *values = len(*values), append(*values, blank.Value)
		}
		// A row's name is kept in any case, as its target.
		if !says(task, learned.Tool, blank.Value) && (blank.Row == "" || !isNew) {
			blank.Value, whole = "", whole && blank.Row != ""
		}
		given.set(blank.Path, "")
	}
	learned.Arguments = given.String()
	return whole
}

// says reports whether a task gives a value, perhaps less formally than a link or a time is written for open.
func says(task, tool, value string) bool {
	return routine.Quotes(task, value) || (tool == openTool && routine.Quotes(task, routine.Informal(value)))
}

// openedForm reports whether the last action gave a form its date or its phone number.
func (r record) openedForm() bool {
	index, ok := r.lastAction()
	var opened openArgs
	return ok && r.steps[index].tool == openTool && json.Unmarshal([]byte(r.steps[index].arguments), &opened) == nil &&
		opened.Target != "" && slices.Contains([]string{"event", "contact"}, strings.ToLower(opened.Kind))
}
