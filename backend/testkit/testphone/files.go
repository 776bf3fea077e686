package testphone

import (
	"encoding/binary"
	"io"
	"maps"
	"strings"
)

// PutFile leaves a file on the phone.
func (p *Phone) PutFile(path, content string) { p.locked(func() { p.files[path] = content }) }

// Files is the content of every file on the phone, by path, such as "/sdcard/Download/a.png".
func (p *Phone) Files() map[string]string {
	return read(p, func() map[string]string { return maps.Clone(p.files) })
}

// sync serves the part of adb's file protocol that asks about files and moves them.
func (p *Phone) sync(stream io.ReadWriter) {
	var path string
	var content strings.Builder
	for {
		var header [8]byte
		if _, err := io.ReadFull(stream, header[:]); err != nil {
			return
		}
		kind, length := string(header[:4]), binary.LittleEndian.Uint32(header[4:])
		if kind == "DONE" {
			length = 0 // It carries the file's time.
		}
		data := make([]byte, min(length, 64<<10))
		if _, err := io.ReadFull(stream, data); err != nil || len(data) != int(length) {
			return
		}
		var answer []byte
		switch kind {
		case "STAT":
			answer = append([]byte(kind), make([]byte, 12)...)
			if _, exists := p.Files()[string(data)]; exists {
				binary.LittleEndian.PutUint32(answer[4:], 0o100644)
			}
		case "RECV":
			file, exists := p.Files()[string(data)]
			if !exists {
				const reason = "open failed: No such file or directory"
				answer = append(binary.LittleEndian.AppendUint32([]byte("FAIL"), uint32(len(reason))), reason...)
				break
			}
			answer = append(binary.LittleEndian.AppendUint32([]byte("DATA"), uint32(len(file))), file+"DONE\x00\x00\x00\x00"...)
		case "SEND":
			path = string(data[:max(strings.LastIndexByte(string(data), ','), 0)])
			content.Reset()
		case "DATA":
			content.Write(data)
		case "DONE":
			answer = p.store(path, content.String())
		default:
			return
		}
		if _, err := stream.Write(answer); err != nil {
			return
		}
	}
}

func (p *Phone) store(path, content string) []byte {
	if read(p, func() bool { return p.strikes(StorageFull) }) {
		const reason = "write failed: No space left on device"
		return append(binary.LittleEndian.AppendUint32([]byte("FAIL"), uint32(len(reason))), reason...)
	}
	p.PutFile(path, content)
	return []byte("OKAY\x00\x00\x00\x00")
}
