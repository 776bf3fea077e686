package adb

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Pull reads a file of the phone that holds at most limit bytes.
func (c *Client) Pull(ctx context.Context, serial, path string, limit int) ([]byte, error) {
	if len(path) > maxPath {
		return nil, fmt.Errorf("a path on a phone holds at most %d bytes", maxPath)
	}
	stream, err := c.Open(ctx, serial, "sync:")
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	if err := writePacket(stream, "RECV", []byte(path)); err != nil {
		return nil, err
	}
	for content := bytes.NewBuffer([]byte{}); ; {
		var header [8]byte
		if _, err := io.ReadFull(stream, header[:]); err != nil {
			return nil, err
		}
		switch length := int64(binary.LittleEndian.Uint32(header[4:])); string(header[:4]) {
		case "DONE":
			return content.Bytes(), nil
		case "DATA":
			if int64(content.Len())+length > int64(limit) {
				return nil, fmt.Errorf("it is larger than %d MB", limit/1e6)
			}
			if _, err := io.CopyN(content, stream, length); err != nil {
				return nil, err
			}
		default:
			reason, err := io.ReadAll(io.LimitReader(stream, min(length, maxPath)))
			return nil, errors.Join(err, fmt.Errorf("the phone says %q", reason))
		}
	}
}
