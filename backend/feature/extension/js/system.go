package js

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"os/user"
	"runtime"
	"strings"
	_ "time/tzdata" // Windows has no zone files.

	"github.com/dop251/goja"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
)

// systemNatives give "" or 0 for what the system does not tell.
func (r *Runtime) systemNatives() natives {
	return natives{
		"platform":   strings.Replace(runtime.GOOS, "windows", "win32", 1),
		"arch":       strings.Replace(runtime.GOARCH, "amd64", "x64", 1),
		"pid":        os.Getpid(),
		"cpus":       runtime.NumCPU(),
		"processors": func() goja.Value { return ToJS(r.vm, processors()) },
		"loadavg":    func() goja.Value { return ToJS(r.vm, loadAverage()) },
		"tmpdir":     os.TempDir,
		"cwd":        orZero(os.Getwd),
		"homedir":    orZero(os.UserHomeDir),
		"hostname":   orZero(os.Hostname),
		"release":    orZero(host.KernelVersion),
		"uptime":     orZero(host.Uptime),
		"environ":    func() goja.Value { return ToJS(r.vm, os.Environ()) },
		"username":   func() string { return cmp.Or(orZero(user.Current)(), &user.User{}).Username },
		"memory": func() []uint64 {
			memory := cmp.Or(orZero(mem.VirtualMemory)(), &mem.VirtualMemoryStat{})
			return []uint64{memory.Total, memory.Available}
		},
		"exit": func(code int) { r.vm.Interrupt(fmt.Errorf("called process.exit(%d)", code)) },
	}
}

func orZero[T any](ask func() (T, error)) func() T {
	return func() T {
		answer, _ := ask()
		return answer
	}
}

// processors gives each one's model, its speed in MHz, and its times in milliseconds.
func processors() any {
	kinds, times := orZero(cpu.Info)(), orZero(func() ([]cpu.TimesStat, error) { return cpu.Times(true) })()
	all := make([]map[string]any, cmp.Or(len(times), runtime.NumCPU()))
	for i := range all {
		var kind cpu.InfoStat
		var spent cpu.TimesStat
		if len(kinds) > 0 {
			kind = kinds[i%len(kinds)]
		}
		if i < len(times) {
			spent = times[i]
		}
		all[i] = map[string]any{"model": kind.ModelName, "speed": int(kind.Mhz), "times": map[string]int64{
			"user": int64(spent.User * 1000), "nice": int64(spent.Nice * 1000), "sys": int64(spent.System * 1000), "idle": int64(spent.Idle * 1000), "irq": int64(spent.Irq * 1000),
		}}
	}
	return all
}

// loadAverage is all zeros on Windows, as in Node.
func loadAverage() []float64 {
	average := &load.AvgStat{}
	if runtime.GOOS != "windows" {
		average = cmp.Or(orZero(load.Avg)(), average)
	}
	return []float64{average.Load1, average.Load5, average.Load15}
}

// ipVersion is 4, 6, or 0 for text that is no address.
func ipVersion(text string) int {
	ip, _ := netip.ParseAddr(text) // Its zero value has no bits.
	return map[int]int{32: 4, 128: 6}[ip.BitLen()]
}
