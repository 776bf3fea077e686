package task

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"

	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
	"sidepocket/backend/testkit"
)

func TestAnAlarmThatTheModelSetIsNotSetAgain(t *testing.T) {
	steps := []routine.Step{{Tool: launchTool}, {Tool: openTool, Arguments: `{"kind":"alarm","target":""}`}}
	for kind, next := range map[string]int{"Alarm": 2, "timer": 0} {
		r := replay{steps: steps}
		r.follow(step{meta: meta{Step: &routine.Step{Replay: true}}, tool: openTool, arguments: `{"kind":"` + kind + `","target":"7:30"}`})
		testkit.Equal(t, r.next, next)
	}
}

func TestAnOldRoutineIsNotReplayedOverAChangedAmount(t *testing.T) {
	cart := func(total string) *screen.View {
		view := &screen.View{Elements: []screen.Element{
			{ID: 1, Kind: screen.Button, Label: "Next", Bounds: image.Rect(0, 0, 500, 50)}, {ID: 2, Kind: screen.Text, Label: total, Bounds: image.Rect(0, 900, 500, 950)},
		}}
		view.Display = image.Pt(500, 1000)
		return view
	}
	was := cart("$5")
	r := replay{steps: []routine.Step{{Mark: routine.NewMark(was, &was.Elements[0], false), Tool: tapElementTool, Replay: true, Wording: wordingDigest(was)}}}
	for total, want := range map[string]bool{"$5": true, "$50": false} {
		call, _ := r.find(cart(total))
		testkit.Equal(t, call != nil, want)
	}
}

func TestAScreenWhoseCursorHasBlinkedIsUnchanged(t *testing.T) {
	frame := func(mark image.Rectangle) *screen.Frame {
		picture, encoded := image.NewRGBA(image.Rect(0, 0, 300, 600)), &bytes.Buffer{}
		draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(picture, mark, image.NewUniform(color.Black), image.Point{}, draw.Src)
		testkit.Check(t, png.Encode(encoded, picture))
		return testkit.Must(screen.DecodeFrame(encoded.Bytes()))(t)
	}
	p := &policy{}
	p.read = screen.NewView(frame(image.Rect(30, 200, 33, 220)), nil, screen.State{})
	unchanged := p.newRecall().Unchanged
	testkit.Equal(t, []bool{unchanged(frame(image.Rectangle{})), unchanged(frame(image.Rect(30, 200, 90, 220)))}, []bool{true, false})
}
