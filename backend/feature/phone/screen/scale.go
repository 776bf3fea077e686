package screen

import (
	"encoding/binary"
	"image"

	"golang.org/x/image/draw"
)

// scale fills the canvas with the picture, as draw.ApproxBiLinear does. It is several times as fast
// for the opaque pictures that phones send, since it blends a pixel's four channels in one multiplication.
func scale(canvas *image.RGBA, picture image.Image) {
	source, fits := picture.(*image.RGBA)
	if plain, ok := picture.(*image.NRGBA); ok && plain.Opaque() {
		source, fits = (*image.RGBA)(plain), true
	}
	if !fits {
		draw.ApproxBiLinear.Scale(canvas, canvas.Rect, picture, picture.Bounds(), draw.Src, nil)
		return
	}
	columns := samples(source.Rect.Dx(), canvas.Rect.Dx(), 4)
	for y, row := range samples(source.Rect.Dy(), canvas.Rect.Dy(), source.Stride) {
		above, below, line := source.Pix[row.near:], source.Pix[row.far:], canvas.Pix[y*canvas.Stride:]
		for x, column := range columns {
			mixed := row.blend(
				column.blend(spread(above[column.near:]), spread(above[column.far:])),
				column.blend(spread(below[column.near:]), spread(below[column.far:])))
			binary.LittleEndian.PutUint32(line[4*x:], uint32(mixed|mixed>>24))
		}
	}
}

// sample is a place between two pixels: their offsets in bytes, and the far one's share in 256ths.
type sample struct {
	near, far int
	share     uint64
}

// samples places the centres of `to` pixels along `from` pixels that are step bytes apart.
func samples(from, to, step int) []sample {
	places := make([]sample, to)
	for i := range places {
		centre := max(((2*i+1)*from*128+to/2)/to-128, 0)
		places[i] = sample{near: centre / 256 * step, far: min(centre/256+1, from-1) * step, share: uint64(centre % 256)}
	}
	return places
}

// channels marks where a spread pixel keeps its four bytes, each with room above it for a product.
const channels = 0x00ff_00ff_00ff_00ff

func spread(pixel []byte) uint64 {
	packed := uint64(binary.LittleEndian.Uint32(pixel))
	return packed&0x00ff_00ff | (packed&0xff00_ff00)<<24
}

func (s sample) blend(near, far uint64) uint64 {
	return (near*(256-s.share) + far*s.share + 0x0080_0080_0080_0080) >> 8 & channels
}
