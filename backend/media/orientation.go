package media

import (
	"bytes"
	"encoding/binary"
	"image"
)

const orientationTag = 0x0112

// orientation reads a JPEG's EXIF orientation, 1 to 8. Phones store photos sideways and rely on it,
// and encoding the picture again drops it.
func orientation(jpeg []byte) int {
	_, tiff, _ := bytes.Cut(jpeg[:min(len(jpeg), 1<<16)], []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(int64(order.Uint32(tiff[4:])), int64(len(tiff))):]
	if len(directory) < 2 {
		return 1
	}
	for count, fields := order.Uint16(directory), directory[2:]; count > 0 && len(fields) >= 12; count, fields = count-1, fields[12:] {
		if value := int(order.Uint16(fields[8:])); order.Uint16(fields) == orientationTag && value >= 1 && value <= 8 {
			return value
		}
	}
	return 1
}

// upright applies an EXIF orientation.
func upright(source *image.RGBA, orientation int) *image.RGBA {
	if orientation == 1 {
		return source
	}
	width, height := source.Rect.Dx(), source.Rect.Dy()
	transposed := orientation >= 5
	if transposed {
		width, height = height, width
	}
	mirrored := orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7
	flipped := orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8
	turned := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			fromX, fromY := x, y
			if mirrored {
				fromX = width - 1 - x
			}
			if flipped {
				fromY = height - 1 - y
			}
			if transposed {
				fromX, fromY = fromY, fromX
			}
			turned.SetRGBA(x, y, source.RGBAAt(fromX, fromY))
		}
	}
	return turned
}
