package testphone

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
)

const (
	// wireVersion is the first version that needs no checksums.
	wireVersion = 0x01000001
	maxPayload  = 256 << 10
	// maxIncoming is the most that an adb server sends in a packet.
	maxIncoming = 1 << 20
	banner      = "device::ro.product.name=test;ro.product.model=" + Model + ";ro.product.device=test;features=shell_v2,cmd"
	authToken   = 1
	authKey     = 3
)

// link is one connection from the adb server, which carries many streams.
type link struct {
	phone  *Phone
	conn   net.Conn
	answer string

	writing sync.Mutex
	streams map[uint32]*stream // only serve touches it
}

// stream is one command. Both sides use the server's id for it.
type stream struct {
	acknowledged chan struct{}
	cancel       context.CancelFunc
}

func (l *link) close() { _ = l.conn.Close() } // It may be closed already.

func (l *link) serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, l.close)
	for l.answer != "offline" {
		var header [24]byte
		if _, err := io.ReadFull(l.conn, header[:]); err != nil {
			return
		}
		payload := make([]byte, min(binary.LittleEndian.Uint32(header[12:]), maxIncoming))
		if _, err := io.ReadFull(l.conn, payload); err != nil {
			return
		}
		l.handle(ctx, string(header[:4]), binary.LittleEndian.Uint32(header[4:]), payload)
	}
}

func (l *link) handle(ctx context.Context, command string, id uint32, payload []byte) {
	known := l.streams[id]
	switch {
	case command == "CNXN" && l.answer == "device":
		l.send("CNXN", wireVersion, maxPayload, []byte(banner))
	case command == "CNXN", command == "AUTH" && id != authKey:
		// Each signature is turned down, until the server offers its key and waits for a person.
		l.send("AUTH", authToken, 0, make([]byte, 20))
	case command == "OPEN":
		l.open(ctx, id, strings.TrimSuffix(string(payload), "\x00"))
	case command == "OKAY" && known != nil:
		known.acknowledged <- struct{}{}
	case command == "WRTE":
		l.send("OKAY", id, id, nil)
	case command == "CLSE" && known != nil:
		known.cancel()
		delete(l.streams, id)
	}
}

func (l *link) open(ctx context.Context, id uint32, service string) {
	name, line, _ := strings.Cut(service, ":")
	if !strings.HasPrefix(name, "shell") && name != "exec" {
		l.send("CLSE", 0, id, nil)
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{acknowledged: make(chan struct{}, 1), cancel: cancel}
	l.streams[id] = s
	l.send("OKAY", id, id, nil)
	l.phone.running.Go(func() {
		defer cancel()
		result := l.phone.shell(ctx, line)
		data := []byte(result.stdout + result.stderr)
		if slices.Contains(strings.Split(name, ","), "v2") {
			data = slices.Concat(frame(1, result.stdout), frame(2, result.stderr), frame(3, string([]byte{result.status})))
		}
		for chunk := range slices.Chunk(data, maxPayload) {
			l.send("WRTE", id, id, chunk)
			select {
			case <-s.acknowledged:
			case <-ctx.Done():
				return
			}
		}
		l.send("CLSE", id, id, nil)
	})
}

// frame is a packet of the framed shell service.
func frame(kind byte, data string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(data))), data...)
}

func (l *link) send(command string, arg0, arg1 uint32, payload []byte) {
	packet := []byte(command)
	for _, word := range []uint32{arg0, arg1, uint32(len(payload)), 0, ^binary.LittleEndian.Uint32(packet)} {
		packet = binary.LittleEndian.AppendUint32(packet, word)
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	_, _ = l.conn.Write(append(packet, payload...)) // serve notices a broken connection.
}
