//go:build linux

package cli_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"sidepocket/backend/feature/phone/adb"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/modelserver"
	"sidepocket/backend/testkit/rig"
	"sidepocket/backend/testkit/testphone"
)

const (
	benchSteps = 8
	// maxStepRatio is the most that a step may take on a phone's latencies, in floors.
	maxStepRatio = 1.15
)

var phoneLatency = testphone.Latency{Dump: 2 * time.Second, Screenshot: 450 * time.Millisecond, Dumpsys: 80 * time.Millisecond, Input: 60 * time.Millisecond}

// BenchmarkPhoneStep sets the time between two step requests against the floor, one input and one dump.
// With no latency, step-ms is the cost of the program, the adb server and the simulation together.
func BenchmarkPhoneStep(b *testing.B) {
	b.Run("phone", func(b *testing.B) {
		if ratio := benchPhone(b, phoneLatency); ratio > maxStepRatio {
			b.Errorf("a step takes %.2f floors, and may take %v", ratio, maxStepRatio)
		}
	})
	b.Run("instant", func(b *testing.B) { benchPhone(b, testphone.Latency{}) })
}

func benchPhone(b *testing.B, latency testphone.Latency) (ratio float64) {
	r, server := rig.New(b), testphone.StartServer(b)
	phone, model := server.Plug(b), r.UseModel(modelserver.Anthropic)
	r.UseAdb(server.Env())
	phone.SetLatency(latency)
	runs := 0
	// task runs a task through run, and returns when its step requests came. A new text keeps it from being replayed.
	task := func(run func(*exec.Cmd) error) []time.Time {
		phone.Open(testphone.SettingsApp)
		requests, inputs := flipSwitches(model), len(phone.Inputs())
		runs++
		testkit.Check(b, run(r.Command("run", "--phone", phone.Serial, fmt.Sprint("Flip the switches, round ", runs))))
		testkit.Equal(b, len(phone.Inputs())-inputs, benchSteps)
		return requests()
	}

	var floors, steps []time.Duration
	for b.Loop() {
		floors = append(floors, floor(b, adb.New(server.Getenv), phone.Serial)...)
		requests := task((*exec.Cmd).Run)
		for i := range benchSteps {
			steps = append(steps, requests[i+1].Sub(requests[i]))
		}
	}

	// Tracing slows the program, so its processes are counted in a run of their own.
	if control, err := traceForks(exec.Command("sh", "-c", "true | true")); len(control) == 0 {
		b.Fatalf("the trace misses a shell's processes (%v)", err)
	}
	testkit.Equal(b, r.OwnerPID(), 0) // Or the steps would run in a process that is not traced.
	var forks []time.Time
	requests := task(func(command *exec.Cmd) (err error) {
		forks, err = traceForks(command)
		return err
	})
	forks = slices.DeleteFunc(forks, func(at time.Time) bool { return at.Before(requests[0]) || at.After(requests[benchSteps]) })
	testkit.Equal(b, len(forks), 0)

	ratio = meanMs(steps) / meanMs(floors)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(meanMs(floors), "floor-ms")
	b.ReportMetric(meanMs(steps), "step-ms")
	b.ReportMetric(float64(slices.Max(steps).Milliseconds()), "slowest-ms")
	b.ReportMetric(ratio, "step/floor")
	b.ReportMetric(float64(len(forks)), "processes")
	return ratio
}

// flipSwitches makes the model tap another switch on each step, so that each gets a new screen.
func flipSwitches(model *modelserver.Server) (requests func() []time.Time) {
	switches := [benchSteps]string{"Wi-Fi", "Bluetooth", "Airplane mode", "Mobile data", "Hotspot", "Location", "Do not disturb", "Dark theme"}
	var mu sync.Mutex
	var times []time.Time
	model.Answer(func(request modelserver.Request) modelserver.Reply {
		if len(request.Tools) == 0 {
			return say("{}")
		}
		mu.Lock()
		defer mu.Unlock()
		if times = append(times, time.Now()); len(times) > benchSteps {
			return modelserver.Call("finish", object{"message": "Flipped."})
		}
		id, _ := testphone.ElementID(request.Last().Text, switches[len(times)-1]) // A miss shows as a missing input.
		return modelserver.Call("tap_element", object{"elementId": id})
	})
	return func() []time.Time {
		mu.Lock()
		defer mu.Unlock()
		return times
	}
}

func floor(b *testing.B, client *adb.Client, serial string) (floors []time.Duration) {
	for range 3 {
		began := time.Now()
		testkit.Must(client.Shell(b.Context(), serial, "input tap 1 1"))(b)
		dump := testkit.Must(client.Shell(b.Context(), serial, "uiautomator dump /sdcard/floor.xml; cat /sdcard/floor.xml"))(b)
		floors = append(floors, time.Since(began))
		testkit.Contains(b, dump.Text(), "<hierarchy")
	}
	return floors
}

func meanMs(times []time.Duration) float64 {
	var sum time.Duration
	for _, each := range times {
		sum += each
	}
	return sum.Seconds() * 1000 / float64(len(times))
}

// traceForks runs a command under ptrace, and returns when it or any descendant started a process.
func traceForks(command *exec.Cmd) (forks []time.Time, err error) {
	runtime.LockOSThread() // A tracer is one thread.
	defer runtime.UnlockOSThread()
	command.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	root := command.Process.Pid
	for first := true; ; first = false {
		var status syscall.WaitStatus
		thread, err := syscall.Wait4(-1, &status, syscall.WALL|syscall.WNOTHREAD, nil) // Only this thread's children and tracees.
		if first && err == nil {
			err = syscall.PtraceSetOptions(root, syscall.PTRACE_O_TRACECLONE|syscall.PTRACE_O_TRACEFORK|syscall.PTRACE_O_TRACEVFORK)
		}
		switch cause := status.TrapCause(); {
		case err != nil:
			return nil, err
		case thread == root && status.Exited() && status.ExitStatus() == 0:
			return forks, command.Process.Release()
		case thread == root && !status.Stopped():
			return nil, fmt.Errorf("%s failed: %#x", command.Path, status)
		case cause == syscall.PTRACE_EVENT_FORK || cause == syscall.PTRACE_EVENT_VFORK:
			forks = append(forks, time.Now())
		}
		signal := status.StopSignal()
		if signal == syscall.SIGTRAP || signal == syscall.SIGSTOP { // The trace itself sent these.
			signal = 0
		}
		_ = syscall.PtraceCont(thread, int(signal)) // The thread may have ended.
	}
}
