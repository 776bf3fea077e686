//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/net"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/proctree"
)

const canSubstitute = false

const remedy = "Update macOS, and start Sidepocket from Finder, since one sandbox cannot start in another."

// system is macOS's sandbox-exec. Commands use the computer's own loopback, less the ports at which its programs listen.
type system struct {
	dir    string
	caches []cache
}

func startSystem(dir string, caches []cache) (*system, error) {
	if runtime.GOOS != "darwin" {
		return nil, fault.New(fault.Refused, "Windows has no sandbox that Sidepocket can use.").Fix("To get one, run the Linux version under WSL 2.")
	}
	return &system{dir, caches}, nil
}

func (s *system) command(p *policy, program ...string) (*exec.Cmd, error) {
	private := filepath.Join(s.dir, "caches")
	if err := os.MkdirAll(private, 0o700); err != nil {
		return nil, err
	}
	p.add(mayWrite, p.temporary, private)
	env := append(p.env, "TMPDIR="+p.temporary, "XDG_CACHE_HOME="+private, "SIDEPOCKET_BOX="+s.dir)
	for _, c := range s.caches {
		if c.variable == "" {
			p.add(mayRead, c.path)
		} else {
			env = append(env, c.variable+"="+filepath.Join(private, c.variable))
		}
	}
	for i, r := range p.rules {
		p.rules[i].path = folder.Resolve("", r.path)
	}
	taken, err := s.takenPorts()
	cmd := proctree.Command("/usr/bin/sandbox-exec", slices.Concat(seatbelt(p, append(taken, p.barred...)), program)...)
	cmd.Dir, cmd.Env = p.dir, env
	return cmd, err
}

// takenPorts lists where programs listen that are not this box's. Only netstat sees other users' ports, and only lsof says whose a port is.
func (s *system) takenPorts() (ports []int, err error) {
	listed, err := exec.Command("/usr/sbin/netstat", "-anp", "tcp").Output()
	for _, match := range regexp.MustCompile(`(?m)\.(\d+)\s+\S+\s+LISTEN`).FindAllSubmatch(listed, -1) {
		port, _ := strconv.Atoi(string(match[1])) // It is all digits.
		ports = append(ports, port)
	}
	sockets, _ := net.ConnectionsWithContext(context.Background(), "tcp") // Without them, each port counts as another's.
	for _, socket := range sockets {
		if socket.Status == "LISTEN" && s.started(socket.Pid) {
			ports = slices.DeleteFunc(ports, func(port int) bool { return port == int(socket.Laddr.Port) })
		}
	}
	return ports, err
}

// started reports whether a process comes from one of this box's commands.
func (s *system) started(pid int32) bool {
	environment, _ := exec.Command("/bin/ps", "-Eww", "-o", "command=", "-p", strconv.Itoa(int(pid))).Output() // One that has ended is nobody's.
	return strings.Contains(string(environment), " SIDEPOCKET_BOX="+s.dir)
}

func trace(func(attempt) syscall.Errno, func() error) (func(), error) {
	return nil, errors.ErrUnsupported
}

func indexStat(string, uint32) (stat [10]uint32, err error) { return stat, errors.ErrUnsupported }

func (*system) alive() bool                                     { return true }
func (*system) close()                                          {}
func (*system) listening() []int                                { return nil }
func (*system) listensAt(string) bool                           { return false }
func (*system) removeAfterCrash([]string)                       {}
func (*system) moveInside(_, _ string, _ syscall.RawConn) error { return nil }
