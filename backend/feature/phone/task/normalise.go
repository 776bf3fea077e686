package task

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/model/textcall"
)

// normalise finds the one call of a reply, in a form that is sure to fit its tool and the screen.
// dropped counts the calls after it.
func (p *policy) normalise(reply agent.Reply) (call message.Call, dropped int, err error) {
	p.move = move{}
	if reply.CutOff {
		return call, 0, errors.New("the reply was cut off at the output limit")
	}
	whole := message.Message{Parts: reply.Parts}
	calls := whole.Calls()
	if len(calls) == 0 {
		if textcall.FindWritten(whole.Text(), p.specs) != nil { // It may be a quotation of the screen.
			return call, 0, errors.New("the call was written as text, so it was not run; make it a real call")
		}
		words := strings.TrimSpace(whole.Text())
		if !p.mayAnswer || words == "" {
			return call, 0, errors.New("the reply called no tool; an answer for the person goes in finish")
		}
		calls = []message.Call{*newCall(finishTool, finishArgs{Message: words})}
	}
	call, dropped = calls[0], len(calls)-1
	if call.Rejected != "" {
		return call, dropped, errors.New(call.Rejected)
	}
	if p.Compact {
		if call, err = p.expand(call); err != nil {
			return call, dropped, err
		}
	}
	index := slices.IndexFunc(p.setup.Tools, func(tool agent.Tool) bool { return tool.Name == call.Name })
	if index < 0 {
		return call, dropped, fmt.Errorf("there is no tool called %s", safetext.Quoted(call.Name, 64))
	}
	tool := p.setup.Tools[index]
	arguments, err := tool.Validate(coerce(tool, call.Arguments))
	if err == nil && p.own[call.Name] {
		// Our own tools prepare without I/O, and what they refuse is a reply that does not fit the screen.
		_, err = tool.Prepare(context.Background(), agent.Invocation{Policy: p}, arguments)
	}
	if err != nil {
		return call, dropped, fmt.Errorf("%s: %w", call.Name, err)
	}
	if call.Name == launchTool {
		arguments = p.withBothNames(arguments)
	}
	call.Arguments = string(arguments)
	return call, dropped, nil
}

// sentenceFor makes an error, which may quote the model's arguments at length, fit on a line of a prompt.
func sentenceFor(err error) string {
	return strings.TrimSuffix(safetext.Defang(safetext.Line(err.Error(), 240)), ".")
}

// coerce rewrites the forms that models bring from other phone tools, where only one meaning is possible.
func coerce(tool agent.Tool, arguments string) string {
	var schema struct {
		Properties map[string]struct{ Type string }
	}
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber() // A long number to be typed must keep its digits.
	if !json.Valid([]byte(arguments)) || decoder.Decode(&fields) != nil || fields == nil || json.Unmarshal(tool.Schema, &schema) != nil {
		return arguments
	}
	for _, pair := range [][3]string{
		{"coordinate", "x", "y"}, {"coordinates", "x", "y"}, {"x", "x", "y"},
		{"start_coordinate", "x1", "y1"}, {"end_coordinate", "x2", "y2"},
	} {
		from, x, y := pair[0], pair[1], pair[2]
		if point, _ := fields[from].([]any); len(point) == 2 && schema.Properties[x].Type != "" && fields[y] == nil && (from == x || fields[x] == nil) {
			delete(fields, from)
			fields[x], fields[y] = point[0], point[1]
		}
	}
	for name, value := range fields {
		fields[name] = convert(value, schema.Properties[name].Type)
		if values, ok := value.([]any); ok && tool.Name == runTool {
			fields[name] = lists.Map(values, func(each any) any { return convert(each, "string") })
		}
	}
	entries, _ := fields["fields"].([]any)
	for _, each := range entries {
		if entry, ok := each.(map[string]any); ok && tool.Name == fillTool {
			if on, isBool := entry["value"].(bool); isBool {
				entry["value"] = strconv.FormatBool(on)
			}
			entry["elementId"], entry["value"] = convert(entry["elementId"], "integer"), convert(entry["value"], "string")
		}
	}
	coerced, _ := json.Marshal(fields) // It was just decoded.
	return string(coerced)
}

func convert(value any, wanted string) any {
	if number, isNumber := value.(json.Number); isNumber && wanted == "string" {
		return number.String()
	}
	if wanted == "integer" {
		// A fraction below 1 is a share of the screen rather than a pixel, and is left to be refused.
		if number, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64); err == nil && number >= 1 && number < 1e9 {
			return math.Round(number)
		}
	}
	return value
}
