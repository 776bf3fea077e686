package screen

import (
	"image"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"
)

func noise(size image.Point, opaque bool) *image.NRGBA {
	picture := image.NewNRGBA(image.Rectangle{Max: size})
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix) // It never fails.
	for i := 3; opaque && i < len(picture.Pix); i += 4 {
		picture.Pix[i] = 255
	}
	return picture
}

func TestScalingAgreesWithTheLibrary(t *testing.T) {
	sizes := []image.Point{{1, 1}, {1, 9}, {7, 2}, {64, 128}, {72, 144}, {108, 241}}
	for _, from := range sizes {
		solid := noise(from, true)
		for _, picture := range []image.Image{solid, (*image.RGBA)(solid), noise(from, false)} {
			for _, to := range sizes {
				got, want := image.NewRGBA(image.Rectangle{Max: to}), image.NewRGBA(image.Rectangle{Max: to})
				scale(got, picture)
				draw.ApproxBiLinear.Scale(want, want.Rect, picture, picture.Bounds(), draw.Src, nil)
				for i := range got.Pix {
					if max(got.Pix[i], want.Pix[i])-min(got.Pix[i], want.Pix[i]) > 2 {
						t.Fatalf("%T from %v to %v: byte %d is %d, want %d", picture, from, to, i, got.Pix[i], want.Pix[i])
					}
				}
			}
		}
	}
}
