package screen

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"slices"
	"strconv"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// maxJPEG is the size above which a picture is encoded again at a lower quality.
const maxJPEG = 200_000

// Prepare does the part of JPEG's work that needs no elements, for a caller who is waiting for them.
func (f *Frame) Prepare() {
	f.scaling.Do(func() {
		f.scaled = image.NewRGBA(image.Rectangle{Max: NewGeometry(f.Size(), image.Point{}).Picture})
		f.scale(f.scaled)
	})
}

func (f *Frame) scale(canvas *image.RGBA) {
	draw.ApproxBiLinear.Scale(canvas, canvas.Rect, f.image, f.image.Bounds(), draw.Src, nil)
}

// JPEG encodes the frame at the picture's size, with the given elements outlined and numbered, and hidden ones and covered painted over.
func (f *Frame) JPEG(geometry Geometry, elements []Element, covered []image.Rectangle) []byte {
	canvas := image.NewRGBA(image.Rectangle{Max: geometry.Picture})
	if f.Prepare(); f.scaled.Rect == canvas.Rect {
		copy(canvas.Pix, f.scaled.Pix)
	} else {
		f.scale(canvas)
	}
	for _, element := range elements {
		if element.Hidden {
			covered = append(covered, element.Bounds)
		}
	}
	for _, area := range covered {
		draw.Draw(canvas, geometry.ToPicture(area).Inset(-1), image.NewUniform(color.Gray{Y: 96}), image.Point{}, draw.Src)
	}
	for _, element := range elements {
		width := 2
		if element.passive() {
			width = 1
		}
		outline(canvas, geometry.ToPicture(element.Bounds), width, ink(element.ID))
	}
	// Numbers come last, so that no outline crosses one.
	var taken []image.Rectangle
	for _, element := range elements {
		taken = append(taken, number(canvas, element, geometry.ToPicture(element.Bounds), taken))
	}
	var encoded bytes.Buffer
	for _, quality := range []int{75, 55, 35, 20} {
		encoded.Reset()
		_ = jpeg.Encode(&encoded, canvas, &jpeg.Options{Quality: quality}) // A buffer takes every write.
		if encoded.Len() <= maxJPEG {
			break
		}
	}
	return encoded.Bytes()
}

// ink gives neighbours different colours, so that each number can be matched to its box.
func ink(id int) image.Image {
	inks := [...]color.RGBA{{214, 31, 64, 255}, {16, 98, 224, 255}, {0, 133, 66, 255}, {150, 48, 200, 255}, {191, 87, 0, 255}}
	return image.NewUniform(inks[id%len(inks)])
}

func outline(canvas *image.RGBA, box image.Rectangle, width int, ink image.Image) {
	for _, side := range []image.Rectangle{
		image.Rect(box.Min.X, box.Min.Y, box.Max.X, box.Min.Y+width),
		image.Rect(box.Min.X, box.Max.Y-width, box.Max.X, box.Max.Y),
		image.Rect(box.Min.X, box.Min.Y, box.Min.X+width, box.Max.Y),
		image.Rect(box.Max.X-width, box.Min.Y, box.Max.X, box.Max.Y),
	} {
		draw.Draw(canvas, side, ink, image.Point{}, draw.Src)
	}
}

// number draws an element's tag at the first corner of its box that no other tag has taken, and returns its area.
func number(canvas *image.RGBA, element Element, box image.Rectangle, taken []image.Rectangle) image.Rectangle {
	face, text := inconsolata.Bold8x16, strconv.Itoa(element.ID)
	size := image.Pt(face.Advance*len(text)+4, face.Height)
	corners := []image.Point{box.Min, {box.Max.X - size.X, box.Min.Y}, {box.Min.X, box.Max.Y - size.Y}, box.Max.Sub(size)}
	if element.passive() {
		// A text fills its box, so its tag goes beside it, or above it at the picture's edge.
		outside := box.Min.Sub(image.Pt(size.X, 0))
		if outside.X < 0 {
			outside = box.Min.Sub(image.Pt(0, size.Y))
		}
		corners = slices.Insert(corners, 0, outside)
	}
	var tag image.Rectangle
	for _, corner := range corners {
		corner = image.Pt(max(min(corner.X, canvas.Rect.Dx()-size.X), 0), max(min(corner.Y, canvas.Rect.Dy()-size.Y), 0))
		tag = image.Rectangle{Min: corner, Max: corner.Add(size)}
		if !slices.ContainsFunc(taken, tag.Overlaps) {
			break
		}
	}
	draw.Draw(canvas, tag, ink(element.ID), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+2, tag.Max.Y-3)}
	pen.DrawString(text)
	return tag
}
