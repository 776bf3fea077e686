package engine

import (
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

const (
	// exitMemory is the status of an engine that has passed its limit.
	exitMemory = 87
	// The memory is looked at often only while the module allocates.
	busyPause, idlePause = 10 * time.Millisecond, 200 * time.Millisecond
)

func watchMemory(limit int64) {
	debug.SetGCPercent(100)
	debug.SetMemoryLimit(limit * 3 / 2) // Garbage is collected well before it could count.
	debug.SetMaxStack(int(limit / 4))
	for pause, before := busyPause, uint64(0); ; time.Sleep(pause) {
		allocated := checkMemory(limit)
		if pause = min(2*pause, idlePause); allocated-before > 1<<20 {
			pause = busyPause
		}
		before = allocated
	}
}

// checkMemory ends the process if it holds more than limit, or has ever claimed twice that: the second shows one huge allocation
// before the next collection would, and even after it is let go. It gives the bytes allocated so far.
func checkMemory(limit int64) uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	if metrics.Read(samples); samples[0].Value.Uint64() > uint64(limit) || samples[1].Value.Uint64() > 2*uint64(limit) {
		syscall.Exit(exitMemory)
	}
	return samples[2].Value.Uint64()
}
