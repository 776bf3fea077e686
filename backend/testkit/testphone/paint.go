package testphone

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"
	"sync"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"sidepocket/backend/testkit"
)

// The colours, as 0xRRGGBB.
const (
	paper  = 0xf6f7fb
	white  = 0xffffff
	ink    = 0x1c1e24
	muted  = 0x80858f
	faint  = 0xd9dce4
	accent = 0x2f5fd0
)

// drawn holds the PNG of each scene that any phone has shown. Most tests show the same few.
var drawn sync.Map

// painter draws scenes.
type painter struct{ small, body, large font.Face }

func newPainter(t testing.TB) painter {
	t.Helper()
	typeface := testkit.Must(opentype.Parse(goregular.TTF))(t)
	face := func(size float64) font.Face {
		return testkit.Must(opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72}))(t)
	}
	return painter{small: face(26), body: face(34), large: face(52)}
}

func (p painter) png(s scene) string {
	key := fmt.Sprint(s.xml(), s.keyboard, s.black, s.small, s.flash, s.preview, s.suggestion)
	if encoded, ok := drawn.Load(key); ok {
		return encoded.(string)
	}
	picture := p.paint(s)
	if s.small {
		scaled := image.NewRGBA(image.Rectangle{Max: s.size.Mul(3).Div(4)})
		draw.NearestNeighbor.Scale(scaled, scaled.Rect, picture, picture.Rect, draw.Src, nil)
		picture = scaled
	}
	var encoded strings.Builder
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture) // A builder takes every write.
	drawn.Store(key, encoded.String())
	return encoded.String()
}

func (p painter) paint(s scene) *image.RGBA {
	c := canvas{image.NewRGBA(image.Rectangle{Max: s.size})}
	if s.black {
		c.fill(c.Rect, 0, rgb(0))
		return c.RGBA
	}
	c.fill(c.Rect, 0, rgb(paper))
	c.write(p.small, "9:00", band(s.size, 0, 56), ink)
	c.fill(image.Rect(s.size.X-margin-40, 18, s.size.X-margin, 38), 5, rgb(ink))
	c.fill(image.Rect(s.size.X/2-90, s.size.Y-26, s.size.X/2+90, s.size.Y-18), 4, rgb(muted))
	for _, w := range s.widgets {
		p.widget(c, w)
	}
	if s.flash {
		c.fill(band(s.size, s.size.Y/2, 200), 24, rgb(accent))
	}
	if !s.keyboard.Empty() {
		p.keyboard(c, s.keyboard, s.suggestion)
	}
	if s.preview != "" {
		box := image.Rect(margin, s.size.Y-720, margin+300, s.size.Y-500)
		c.fill(box, 24, rgb(ink))
		c.write(p.small, s.preview, box.Inset(16), white)
	}
	return c.RGBA
}

func (p painter) widget(c canvas, w widget) {
	switch w.look {
	case textLook:
		c.write(p.body, w.text, w.box, ink)
	case headingLook:
		c.write(p.large, w.text, w.box, ink)
	case buttonLook:
		c.fill(w.box, w.box.Dy()/2, rgb(accent))
		c.centre(p.body, w.text, w.box, white)
	case iconLook:
		middle := (w.box.Min.X + w.box.Max.X) / 2
		icon := image.Rect(middle-58, w.box.Min.Y+10, middle+58, w.box.Min.Y+126)
		c.fill(icon, 34, w.colour)
		c.centre(p.large, w.text[:1], icon, white)
		c.centre(p.small, w.text, image.Rect(w.box.Min.X, icon.Max.Y, w.box.Max.X, w.box.Max.Y), ink)
	case fieldLook:
		p.field(c, w)
	case switchLook:
		track, colour := w.toggle(), faint
		knob := image.Rect(track.Min.X, track.Min.Y, track.Min.X+track.Dy(), track.Max.Y).Inset(7)
		if w.checked {
			knob, colour = knob.Add(image.Pt(track.Dx()-track.Dy(), 0)), accent
		}
		c.write(p.body, w.text, w.box, ink)
		c.fill(track, track.Dy()/2, rgb(colour))
		c.fill(knob, knob.Dy()/2, rgb(white))
	case listLook:
	}
}

func (p painter) field(c canvas, w widget) {
	border, text, colour := faint, w.text, ink
	if w.focused {
		border = accent
	}
	if w.password {
		text = strings.Repeat("•", len(text))
	}
	if text == "" {
		text, colour = w.hint, muted
	}
	c.fill(w.box, 18, rgb(border))
	c.fill(w.box.Inset(3), 15, rgb(white))
	line := image.Rect(w.box.Min.X+24, w.box.Min.Y+26, w.box.Max.X-24, w.box.Min.Y+74)
	for each := range strings.SplitSeq(text, "\n") {
		if line.In(w.box) {
			c.write(p.body, each[:min(len(each), 90)], line, colour)
		}
		line = line.Add(image.Pt(0, line.Dy()))
	}
}

func (p painter) keyboard(c canvas, area image.Rectangle, suggestion string) {
	c.fill(area, 0, rgb(faint))
	size := image.Pt(area.Dx()/10, area.Dy()/5)
	c.centre(p.body, suggestion, image.Rect(area.Min.X, area.Min.Y, area.Max.X, area.Min.Y+size.Y), ink)
	for row, letters := range []string{"qwertyuiop", "asdfghjkl", "zxcvbnm"} {
		for column, letter := range letters {
			corner := area.Min.Add(image.Pt((10-len(letters))*size.X/2+column*size.X, (row+1)*size.Y))
			key := image.Rectangle{Min: corner, Max: corner.Add(size)}.Inset(6)
			c.fill(key, 10, rgb(white))
			c.centre(p.body, string(letter), key, ink)
		}
	}
}

type canvas struct{ *image.RGBA }

func rgb(hex int) color.RGBA { return color.RGBA{byte(hex >> 16), byte(hex >> 8), byte(hex), 255} }

// fill paints a box with round corners.
func (c canvas) fill(box image.Rectangle, radius int, colour color.RGBA) {
	paint := image.NewUniform(colour)
	draw.Draw(c.RGBA, image.Rect(box.Min.X, box.Min.Y+radius, box.Max.X, box.Max.Y-radius), paint, image.Point{}, draw.Src)
	for i := range radius {
		inset := radius - int(math.Sqrt(float64(radius*radius-(radius-i)*(radius-i))))
		for _, y := range []int{box.Min.Y + i, box.Max.Y - 1 - i} {
			draw.Draw(c.RGBA, image.Rect(box.Min.X+inset, y, box.Max.X-inset, y+1), paint, image.Point{}, draw.Src)
		}
	}
}

// write sets one line at the left of a box, halfway down it.
func (c canvas) write(face font.Face, text string, box image.Rectangle, colour int) {
	baseline := (box.Min.Y + box.Max.Y + face.Metrics().CapHeight.Round()) / 2
	pen := font.Drawer{Dst: c.SubImage(box).(*image.RGBA), Src: image.NewUniform(rgb(colour)), Face: face, Dot: fixed.P(box.Min.X, baseline)}
	pen.DrawString(text)
}

func (c canvas) centre(face font.Face, text string, box image.Rectangle, colour int) {
	box.Min.X += (box.Dx() - font.MeasureString(face, text).Round()) / 2
	c.write(face, text, box, colour)
}
