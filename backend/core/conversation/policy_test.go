package conversation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

// chat takes a policy through its steps as the loop does.
type chat struct {
	agent.Policy
	t       *testing.T
	history []message.Message
}

func newChat(t *testing.T) *chat { return newChatWithin(t, 1000) }

func newChatWithin(t *testing.T, window int) *chat {
	setup := agent.Setup{Model: agent.ModelInfo{Window: window}, Tools: []agent.Tool{{ToolSpec: agent.ToolSpec{Name: "wait"}, Polls: true}}}
	return &chat{Policy: New(setup, Options{}), t: t, history: []message.Message{message.New(message.User, "Begin.")}}
}

func (c *chat) add(role message.Role, text string) {
	c.history = append(c.history, message.New(role, text))
}

// step gives a reply, and returns the text of the request that it answers.
func (c *chat) step(reply agent.Reply) string {
	var texts []string
	for _, m := range testkit.Must(c.Request(c.t.Context(), c.history))(c.t).Messages {
		texts = append(texts, m.Text())
	}
	if read := c.Read(reply); read.Role != "" {
		c.history = append(c.history, read)
	}
	return strings.Join(texts, "\n")
}

func (c *chat) say(text string) string {
	return c.step(agent.Reply{Parts: []message.Part{message.Text(text)}})
}

func (c *chat) call(name, arguments, result string) string {
	defer c.add(message.Tool, result)
	return c.step(agent.Reply{Parts: []message.Part{{Kind: message.KindCall, Call: &message.Call{Name: name, Arguments: arguments}}}})
}

func TestOnlyAWholeAnswerEndsARunWell(t *testing.T) {
	c := newChat(t)
	c.step(agent.Reply{Parts: []message.Part{message.Text("Half")}, CutOff: true})
	testkit.Contains(t, fmt.Sprint(c.Ended(c.history)), "false", "cut off")
	testkit.Contains(t, c.say(" "), "Go on from where you stopped.")
	testkit.Contains(t, fmt.Sprint(c.Ended(c.history)), "false", "empty answer")
	c.say("Whole.")
	testkit.Equal(t, c.Ended(c.history), &agent.Outcome{OK: true, Text: "Whole."})
}

func TestARepeatedCallIsWarnedOfAndThenEndsTheRun(t *testing.T) {
	c := newChat(t)
	for i := range failAtRepeat {
		testkit.Equal(t, c.Ended(c.history), nil)
		asked := c.call("read", []string{`{"a":1,"b":2}`, `{ "b": 2, "a": 1 }`}[i%2], "same")
		testkit.Equal(t, strings.Contains(asked, "Try something else"), i >= warnAtRepeat)
	}
	testkit.Contains(t, c.Ended(c.history).Text, "the same read call 8 times")

	for i := range failAtRepeat {
		testkit.Lacks(t, c.call("read", "{}", fmt.Sprint(i)), "3 times")
	}
}

func TestPollingGoesOnLongerButNotForEver(t *testing.T) {
	c, steps := newChatWithin(t, 100_000), 0
	for ; c.Ended(c.history) == nil && steps < 200; steps++ {
		asked := c.call([]string{"wait", "read"}[steps%2], "{}", "same")
		testkit.Equal(t, strings.Contains(asked, "Try something else"), steps > (warnAtRepeat*pollSlack-1)*2)
	}
	testkit.Equal(t, steps, (failAtRepeat*pollSlack-1)*2+1)
}

func TestACircleOfAnyLengthEndsTheRunButProgressDoesNot(t *testing.T) {
	for _, length := range []int{2, 3, 10} {
		c, steps := newChatWithin(t, 100_000), 0
		for ; c.Ended(c.history) == nil; steps++ {
			asked := c.call("read", fmt.Sprint(steps%length), "same")
			testkit.Equal(t, strings.Contains(asked, "Try something else"), steps > (warnAtRepeat-1)*length)
		}
		testkit.Equal(t, steps, (failAtRepeat-1)*length+1)
	}
	c := newChatWithin(t, 100_000)
	for i := range 2 * failAtRepeat {
		testkit.Lacks(t, c.call("edit", fmt.Sprint(i), "Edited.")+c.call("bash", "test", "FAIL"), "Try something else")
	}
}

func TestACallAsTextIsNoAnswerUnlessItIsAQuotation(t *testing.T) {
	const call = `{"name": "wait", "arguments": {}}`
	c := newChatWithin(t, 100_000)
	c.step(agent.Reply{Parts: []message.Part{{Kind: message.KindThinking, Text: "<tool_call>" + call}}})
	testkit.Equal(t, c.Ended(c.history), nil)
	testkit.Contains(t, c.say("Done."), "make a real call")

	c.add(message.User, "Show me a call.")
	c.say("Like this: `" + call + "`")
	testkit.Equal(t, c.Ended(c.history), nil)
	c.say("Only an example: `" + call + "`")
	testkit.Equal(t, c.Ended(c.history).OK, true)

	for range failAtWritten {
		c.say("```json\n" + call + "\n```")
	}
	testkit.Contains(t, c.Ended(c.history).Text, "keeps writing")

	for _, lead := range []string{"The file holds:\n", ""} {
		c.call("read", "{}", call)
		c.say(lead + "```json\n" + call + "\n```")
		testkit.Equal(t, c.Ended(c.history).OK, true)
	}
}

func TestASummaryNeverPartsACallFromItsResult(t *testing.T) {
	c := newChat(t)
	c.say("An early answer." + strings.Repeat(" And more.", 90))
	c.add(message.User, "Read it.")
	c.call("read", "{}", strings.Repeat("long ", 500))
	asked := c.say("My notes.")
	testkit.Contains(t, asked, "Person: Begin.", "Agent: An early answer.", "Person: Read it.")
	testkit.Lacks(t, asked, "Agent called")
	testkit.Equal(t, Last(c.history).Role, message.Summary)
	testkit.Equal(t, Last(c.history).Keep, 2)
}

func TestAnEmptySummaryErasesNothing(t *testing.T) {
	c := newChat(t)
	c.say("An early answer.")
	c.compact()
	c.say("")
	testkit.Contains(t, Last(c.history).Text(), "Begin.", "An early answer.")
}

func (c *chat) compact() {
	c.history = append(c.history, message.Message{Role: message.Note, Meta: meta{Compact: true}.encode()})
}

// summarise answers requests for notes until the summary is stored, and returns them.
func (c *chat) summarise() (parts []string) {
	for len(parts) == 0 || c.history[len(c.history)-1].Role != message.Summary {
		parts = append(parts, c.say(fmt.Sprintf("Notes %d.", len(parts)+1)))
	}
	c.history = c.history[len(c.history)-1-Last(c.history).Keep:]
	return parts
}

func TestASummaryReadsEveryWordOfThePersonsInPartsThatFit(t *testing.T) {
	testkit.Property(t, func(rt *rapid.T) {
		c, words := newChat(t), 0
		for _, length := range rapid.SliceOfN(rapid.IntRange(1, 600), 1, 8).Draw(rt, "lengths") {
			var text strings.Builder
			for range length {
				words++
				fmt.Fprintf(&text, "é%d; ", words)
			}
			c.add(message.User, text.String())
			if rapid.Bool().Draw(rt, "answered") {
				c.add(message.Assistant, "Fine.")
			}
		}
		c.add(message.User, strings.Repeat("世", 1500))
		c.compact()
		parts := c.summarise()
		for i, part := range parts {
			if len(part) > 2000 || !utf8.ValidString(part) || (i > 0 && !strings.Contains(part, fmt.Sprintf("Notes %d.", i))) {
				rt.Fatalf("part %d has %d bytes: %s", i, len(part), part)
			}
		}
		c.add(message.User, "Next.")
		next := c.say("Done.")
		if len(next) > 750*agent.BytesPerToken+8*(minClip*agent.BytesPerToken+len(clipNotice))/2 {
			rt.Fatalf("the next request has %d bytes", len(next))
		}
		read := strings.Join(append(parts, next), "")
		for word := 1; word <= words; word++ {
			if !strings.Contains(read, fmt.Sprintf("é%d;", word)) {
				rt.Fatalf("word %d was never read", word)
			}
		}
	})
}

func TestAPasteIsReadOnceAndKeepsItsStartAndEnd(t *testing.T) {
	c := newChat(t)
	c.add(message.User, "Find the error. "+strings.Repeat("log line\n", 500)+"the error\n"+strings.Repeat("log line\n", 500)+"Be brief.")
	testkit.Contains(t, strings.Join(c.summarise(), ""), "\nthe error\n")
	testkit.Contains(t, c.say("Found."), "Find the error.", "Be brief.", "bytes left out", "worked from notes")
	c.compact()
	testkit.Equal(t, len(c.summarise()), 1)
}

func TestAnOversizedStepOrAlbumIsNotKeptWhole(t *testing.T) {
	c := newChat(t)
	c.call("write", strings.Repeat("long ", 2000), "Written.")
	c.add(message.User, "Look.")
	album := &c.history[len(c.history)-1]
	album.Parts = append(album.Parts, message.Picture("image/png", nil), message.Picture("image/png", nil))
	testkit.Contains(t, strings.Join(c.summarise(), ""), "Agent called write", "Written.")
	if request := testkit.Must(c.Request(t.Context(), c.history))(t); request.Tokens() > 500 || request.Auxiliary != "" {
		t.Errorf("got %+v", request)
	}
}

func TestAnotherSessionsOutcomeWaitsForTheNextMessage(t *testing.T) {
	c := newChat(t)
	for _, stage := range []message.Stage{message.Progress, message.Failed} {
		c.add(message.Note, "Text of "+string(stage))
		c.history[len(c.history)-1].Report = &message.Report{Session: 7, Stage: stage}
	}
	testkit.Equal(t, c.say("Done."), "Begin.")
	c.add(message.User, "And?")
	asked := c.say("It failed.")
	testkit.Contains(t, asked, "Session 7 failed.", "<report>", "Text of failed")
	testkit.Lacks(t, asked, "Text of progress")
}

func TestNeitherAStepsPicturesNorInstructionsFillTheWindow(t *testing.T) {
	const window = 8192
	facts := []agent.Fact{{Name: "day", Text: "It is Monday."}, {Name: "a", Text: strings.Repeat("rule ", 5000)}, {Name: "b", Text: strings.Repeat("law ", 6000)}}
	pictures := media.Store{Dir: t.TempDir()}
	result := testkit.Must(pictures.Save(0, message.Message{Role: message.Tool, Parts: []message.Part{message.Picture("image/png", []byte("x"))}}))(t)
	p := New(agent.Setup{Model: agent.ModelInfo{Window: window}, Facts: func(context.Context, agent.Moment) []agent.Fact { return slices.Clone(facts) }}, Options{Pictures: pictures})
	history := []message.Message{{Role: message.Assistant}}
	for range 10 {
		history[0].Parts = append(history[0].Parts, message.Part{Kind: message.KindCall, Call: &message.Call{Name: "read"}})
		history = append(history, result)
	}
	request := testkit.Must(p.Request(t.Context(), history))(t)
	testkit.Contains(t, request.System, "It is Monday.", "rule rule", "law law")
	testkit.Contains(t, request.Messages[10].Text(), "left out")
	if request.Tokens() > window*3/4 || request.Messages[1].Parts[0].Image == nil || history[10].Parts[0].Image == nil {
		t.Errorf("got %d tokens, and %+v", request.Tokens(), request.Messages)
	}
}

func TestACallWhoseResultsDifferOnlyInTheirNumbersEndsTheRunLater(t *testing.T) {
	for tool, ends := range map[string]bool{"bash": true, "wait": false} {
		c := newChatWithin(t, 100_000)
		for i := range failAtRepeat * pollSlack {
			testkit.Equal(t, c.Ended(c.history), nil)
			asked := c.call(tool, "{}", fmt.Sprintf("1 test failed in %d.%d s", i, i*7))
			testkit.Equal(t, strings.Contains(asked, "Try something else"), ends && i >= warnAtRepeat*pollSlack)
		}
		testkit.Equal(t, c.Ended(c.history) != nil, ends)
	}
}
