package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"sidepocket/backend/base/fault"
)

// canSubstitute is true where a command has files and a network of its own, and not only rules about the computer's.
const canSubstitute = true

const remedy = "Allow bubblewrap to make user namespaces; the manual's page on the sandbox says how."

// system is a keeper, whose namespaces each of the box's commands enters.
type system struct {
	bwrap, nsenter string
	process        *exec.Cmd
	pid            int
	caches         []rule

	mu   sync.Mutex // guards link, so that each request gets its own answer
	link *net.UnixConn
}

// startSystem lays a private layer over each cache. Before bubblewrap 0.10, and on some disks, that cannot be done.
func startSystem(dir string, caches []cache) (*system, error) {
	s := &system{}
	var noBwrap, noNsenter error
	s.bwrap, noBwrap = exec.LookPath("bwrap")
	if s.nsenter, noNsenter = exec.LookPath("nsenter"); noBwrap != nil || noNsenter != nil {
		return nil, fault.New(fault.NotFound, "The sandbox needs the programs bwrap and nsenter.").Fix("Install the packages bubblewrap and util-linux.")
	}
	var layers []string
	var unlayered []rule
	for _, c := range caches {
		private := filepath.Join(dir, "caches", strings.ReplaceAll(c.path, "/", "_"))
		// Without the tool's own folder there is no tool that would use it.
		if above := filepath.Dir(c.path); c.variable == "" && !exists(c.path) && (filepath.Base(above) == ".cache" || (!exists(above) && filepath.Base(c.path) != "pkg")) {
			continue
		}
		for _, part := range []string{"upper", "work", "view"} {
			if err := os.MkdirAll(filepath.Join(private, part), 0o700); err != nil {
				return nil, err
			}
		}
		own := rule{c.path, mayWrite, private + "/upper"}
		if unlayered = append(unlayered, own); exists(c.path) {
			layers = append(layers, "--overlay-src", c.path, "--overlay", own.source, private+"/work", private+"/view")
			if own.source = private + "/view"; c.variable == "" {
				unlayered[len(unlayered)-1] = rule{path: c.path, right: mayRead}
			}
		}
		s.caches = append(s.caches, own)
	}
	err := s.startKeeper(layers)
	if err != nil && layers != nil {
		s.caches, err = unlayered, s.startKeeper(nil)
	}
	return s, err
}

func (s *system) startKeeper(layers []string) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "keeper"), os.NewFile(uintptr(pair[1]), "app")
	defer ours.Close()
	defer theirs.Close()
	// By its descriptor, since an upgrade may have replaced the file.
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer program.Close()
	arguments := slices.Concat([]string{"--unshare-user", "--unshare-net", "--dev-bind", "/", "/"}, layers, systemSecrets(), []string{"/proc/self/fd/3", keeperFlag})
	var output strings.Builder
	s.process = exec.Command(s.bwrap, arguments...)
	s.process.Stdin, s.process.Stderr, s.process.ExtraFiles, s.process.Dir = theirs, &output, []*os.File{program}, "/"
	s.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	link, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	if err := s.process.Start(); err != nil {
		return errors.Join(err, link.Close())
	}
	theirs.Close()
	s.link = link.(*net.UnixConn)
	hello := make([]byte, 20)
	_ = link.SetReadDeadline(time.Now().Add(proofLimit)) // It is open.
	size, _ := link.Read(hello)                          // Its output says why there is none.
	if s.pid, err = strconv.Atoi(string(hello[:max(size, 0)])); err != nil {
		_ = s.process.Process.Kill()
		s.close()
		return cannotStart(output.String())
	}
	return nil
}

// systemSecrets hides what in /etc is not for everyone, and that this user could read: for root, much.
func systemSecrets() (arguments []string) {
	_ = filepath.WalkDir("/etc", func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		if info, err := entry.Info(); err != nil || info.Mode()&0o004 != 0 || (info.Mode().IsRegular() && info.Size() == 0) || unix.Access(path, unix.R_OK) != nil {
			return nil //nolint:nilerr // There is nothing to hide.
		}
		if arguments = append(arguments, hiding(path)...); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return arguments
}

// hiding makes a folder empty, and a file a device that cannot be opened: a copy of it fails aloud, and loaders of .env pass it by.
func hiding(path string) []string {
	if isDir(path) {
		return []string{"--tmpfs", path}
	}
	return []string{"--ro-bind", "/dev/null", path}
}

func (s *system) close() {
	_, _ = s.link.Write([]byte("quit")) // It may be gone already.
	s.link.Close()
	_ = s.process.Wait()
}

func (s *system) alive() bool {
	socket, err := s.socket(unix.AF_INET)
	return err == nil && unix.Close(socket) == nil
}

func (s *system) removeAfterCrash(paths []string) {
	for _, path := range paths {
		_, _ = s.link.Write([]byte(path)) // Without the keeper no command starts.
	}
}

func (s *system) socket(family byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.link.SetReadDeadline(time.Now().Add(proofLimit)) // The read says if it is closed.
	_, _ = s.link.Write([]byte{family})
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := s.link.ReadMsgUnix(make([]byte, 1), rights)
	if messages, _ := unix.ParseSocketControlMessage(rights[:max(size, 0)]); len(messages) == 1 {
		if sockets, err := unix.ParseUnixRights(&messages[0]); err == nil {
			return sockets[0], nil
		}
	}
	return 0, errors.Join(errors.New("the sandbox has no network"), err)
}

// moveInside swaps a new socket for one of the box's network, before it is bound or connected.
func (s *system) moveInside(network, _ string, raw syscall.RawConn) error {
	family := byte(unix.AF_INET)
	if network == "tcp6" {
		family = unix.AF_INET6
	}
	socket, err := s.socket(family)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	_ = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // As Go would have.
	failed := raw.Control(func(fd uintptr) { err = unix.Dup3(socket, int(fd), unix.O_CLOEXEC) })
	return errors.Join(err, failed)
}

var listeningLine = regexp.MustCompile(`(?m)^ *\d+: \w+:(\w+) \w+:0000 0A `)

func (s *system) listening() (ports []int) {
	for _, match := range listeningLine.FindAllStringSubmatch(s.table("tcp")+s.table("tcp6"), -1) {
		port, _ := strconv.ParseUint(match[1], 16, 16) // The kernel wrote it.
		ports = append(ports, int(port))
	}
	return ports
}

// listensAt reports whether a socket's file is one of the box's own commands'. The kernel lists it as they named it.
func (s *system) listensAt(path string) bool {
	return strings.Contains(s.table("unix"), " "+path+"\n")
}

func (s *system) table(name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", s.pid, name)) // A keeper that is gone has none.
	return string(text)
}

// indexStat gives what git's index holds of a file.
func indexStat(path string, mode uint32) ([10]uint32, error) {
	var s unix.Stat_t
	err := unix.Stat(path, &s)
	return [10]uint32{uint32(s.Ctim.Sec), uint32(s.Ctim.Nsec), uint32(s.Mtim.Sec), uint32(s.Mtim.Nsec), uint32(s.Dev), uint32(s.Ino), mode, s.Uid, s.Gid, uint32(s.Size)}, err
}
