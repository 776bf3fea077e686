package screen

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/draw"
	"regexp"
	"slices"
)

const (
	// A status bar takes at least one part in leastBar of the height. That is assumed before Android 11, which does not say.
	leastBar = 32
	// A cursor takes at most one part in cursorShare of the width.
	cursorShare = 100
)

var (
	statusBar     = regexp.MustCompile(`type=(?:statusBars|ITYPE_STATUS_BAR) frame=(\S+).* visible=(\w+)`)
	navigationBar = regexp.MustCompile(`type=(?:navigationBars|ITYPE_NAVIGATION_BAR) frame=(\S+).* visible=(\w+)`)
)

// Bars is where the system bars lie. One that is hidden is empty.
type Bars struct {
	Known              bool
	Status, Navigation image.Rectangle
}

func parseBars(output string) Bars {
	area := func(bar *regexp.Regexp) image.Rectangle {
		if match := bar.FindStringSubmatch(output); match != nil && match[2] == "true" {
			return parseBounds(match[1])
		}
		return image.Rectangle{}
	}
	return Bars{Known: statusBar.MatchString(output), Status: area(statusBar), Navigation: area(navigationBar)}
}

// appArea is the part of the frame between the system bars.
func (v *View) appArea() image.Rectangle {
	size := v.Frame.Size()
	area, toFrame := image.Rectangle{Max: size}, Geometry{Picture: size, Display: v.Display}
	if !v.Bars.Known {
		area.Min.Y = size.Y / leastBar
	}
	for _, bar := range []image.Rectangle{v.Bars.Status, v.Bars.Navigation} {
		// One at the side of a phone that lies down stays in: nothing in it changes.
		switch bar = toFrame.ToPicture(bar).Intersect(image.Rectangle{Max: size}); {
		case bar.Empty() || bar.Dy() > size.Y/6:
		case bar.Min.Y <= 0:
			area.Min.Y = bar.Max.Y
		case bar.Max.Y >= size.Y:
			area.Max.Y = bar.Min.Y
		}
	}
	return area
}

// rows gives the bytes of each row of pixels, four to a pixel.
func (f *Frame) rows() func(y int) []byte {
	var pix []byte
	switch picture := f.image.(type) {
	case *image.NRGBA:
		pix = picture.Pix
	case *image.RGBA:
		pix = picture.Pix
	default:
		converted := image.NewNRGBA(picture.Bounds())
		draw.Draw(converted, converted.Rect, picture, image.Point{}, draw.Src)
		pix = converted.Pix
	}
	stride := 4 * f.Size().X
	return func(y int) []byte { return pix[y*stride:][:stride] }
}

// Fingerprint is a digest of the activity and of each pixel that frame has between this view's system bars.
// It is "" where pixels do not say what a screen holds.
func (v *View) Fingerprint(frame *Frame) string {
	if frame == nil || frame.Size() != v.Frame.Size() || frame.Black || v.Activity == "" || v.Locked || v.Asleep {
		return ""
	}
	sum, area, row := sha256.New(), v.appArea(), frame.rows()
	fmt.Fprintln(sum, v.App, v.Activity, v.Keyboard, v.Display, area)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		sum.Write(row(y))
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// Holds reports whether another frame has this view's pixels between the system bars, but for a blinking cursor.
func (v *View) Holds(other *Frame) bool {
	_, holds := v.cursor(other)
	return holds
}

// BlinksOutside reports whether another frame shows a cursor outside the field that elements give the focus.
// While it is off, a page of plain fields has the same pixels whichever has it.
func (v *View) BlinksOutside(other *Frame, elements []Element) bool {
	cursor, _ := v.cursor(other)
	return !cursor.Empty() && slices.ContainsFunc(elements, func(e Element) bool {
		return e.Kind == Field && e.Focused && !cursor.Overlaps(Geometry{Picture: v.Frame.Size(), Display: v.Display}.ToPicture(e.Bounds))
	})
}

// cursor gives where another frame differs, and whether that is no more than a cursor.
func (v *View) cursor(other *Frame) (change image.Rectangle, ok bool) {
	if v.Frame == nil || other == nil || other.Size() != v.Frame.Size() {
		return change, false
	}
	area, ours, theirs := v.appArea(), v.Frame.rows(), other.rows()
	for y := area.Min.Y; y < area.Max.Y && change.Dx() <= area.Dx()/cursorShare; y++ {
		a, b := ours(y), theirs(y)
		if bytes.Equal(a, b) {
			continue
		}
		for i := range a {
			if a[i] != b[i] {
				change = change.Union(image.Rect(i/4, y, i/4+1, y+1))
			}
		}
	}
	return change, change.Empty() || (change.Dx() <= area.Dx()/cursorShare && change.Dy() > 4*change.Dx())
}

// Withheld reports whether the picture is black where a text should be, as in a secure window under a keyboard.
func (v *View) Withheld() bool {
	toFrame, row := Geometry{Picture: v.Frame.Size(), Display: v.Display}, v.Frame.rows()
	return slices.ContainsFunc(v.Elements, func(e Element) bool {
		area := toFrame.ToPicture(v.Reachable(e)).Intersect(image.Rectangle{Max: v.Frame.Size()})
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for pixel := range slices.Chunk(row(y)[4*area.Min.X:4*area.Max.X], 4) {
				if max(pixel[0], pixel[1], pixel[2]) > darkest {
					return false
				}
			}
		}
		return !area.Empty() && e.Label+e.Value != ""
	})
}

// Digest names a print in a few bytes.
func (p Print) Digest() string { return fmt.Sprintf("%.4x", sha256.Sum256(p)) }
