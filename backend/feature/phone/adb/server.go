package adb

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/feature/phone/sdk"
)

const (
	defaultPort = "5037"
	startLimit  = 30 * time.Second
)

// ErrNotInstalled is inside the fault that reports a missing adb program.
var ErrNotInstalled = errors.New("adb is not installed")

// endpoint is where a server listens.
type endpoint struct {
	network, address string
	// listen is the same place as adb's -L option writes it, or "" for a server on another computer.
	listen string
}

// locate reads the variables that adb itself reads, in the same order.
func locate(getenv func(string) string) (endpoint, error) {
	socket := getenv("ADB_SERVER_SOCKET")
	host, port := getenv("ANDROID_ADB_SERVER_ADDRESS"), cmp.Or(getenv("ANDROID_ADB_SERVER_PORT"), defaultPort)
	switch scheme, rest, _ := strings.Cut(socket, ":"); {
	case socket == "":
	case scheme == "localfilesystem":
		return endpoint{"unix", rest, socket}, nil
	case scheme == "localabstract":
		return endpoint{"unix", "@" + rest, socket}, nil
	case scheme == "tcp":
		var err error
		if host, port, err = net.SplitHostPort(rest); err != nil {
			host, port = "", rest
		}
	default:
		port = socket
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return endpoint{}, fault.New(fault.Device, "%q is not a place where an adb server can listen.", cmp.Or(socket, port)).
			Fix("Set ANDROID_ADB_SERVER_PORT to a port or ADB_SERVER_SOCKET to tcp:HOST:PORT, or unset both.")
	}
	if host == "" || host == "localhost" || host == "127.0.0.1" {
		return endpoint{"tcp", "127.0.0.1:" + port, "tcp:" + port}, nil
	}
	return endpoint{"tcp", net.JoinHostPort(host, port), ""}, nil
}

// Differences lists the variables by which another environment names another server.
func (c *Client) Differences(getenv func(string) string) []string {
	ours, _ := locate(c.getenv) // A wrong place differs from every right one.
	theirs, _ := locate(getenv)
	return slices.DeleteFunc([]string{"ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_ADDRESS", "ANDROID_ADB_SERVER_PORT"}, func(name string) bool {
		return ours == theirs || getenv(name) == c.getenv(name)
	})
}

func (e endpoint) dial(ctx context.Context) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialLimit}).DialContext(ctx, e.network, e.address)
}

// Running reports whether there is a server to ask. With no adb installed and no server named, it tries no port.
func (c *Client) Running(ctx context.Context) bool {
	if _, err := findProgram(c.getenv); err != nil && c.getenv("ADB_SERVER_SOCKET")+c.getenv("ANDROID_ADB_SERVER_PORT") == "" {
		return false
	}
	server, err := locate(c.getenv)
	if err != nil {
		return false
	}
	socket, err := server.dial(ctx)
	return err == nil && socket.Close() == nil
}

// start starts the server and connects to it. The server outlives us, as it outlives the adb command.
func (c *Client) start(ctx context.Context, server endpoint) (net.Conn, error) {
	if server.listen == "" {
		return nil, fault.New(fault.Device, "The adb server at %s cannot be reached.", server.address).
			Fix("Start it there, or unset ADB_SERVER_SOCKET and ANDROID_ADB_SERVER_ADDRESS to use this computer's.")
	}
	select {
	case c.starting <- struct{}{}:
		defer func() { <-c.starting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if socket, err := server.dial(ctx); err == nil {
		return socket, nil
	}
	program, err := findProgram(c.getenv)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	// The command gets no pipes: the server would inherit them, and whoever reads ours would wait for ever.
	command := exec.CommandContext(limited, program, "-L", server.listen, "start-server")
	command.Dir, command.Env = os.TempDir(), c.serverEnv()
	hideWindow(command)
	startErr := command.Run()
	socket, err := server.dial(ctx)
	if err != nil {
		return nil, fault.New(fault.Device, "The adb server did not start (%v).", cmp.Or(startErr, err)).
			Fix("Run `%s start-server` in a terminal to see why.", program)
	}
	return socket, nil
}

// serverEnv is our environment, with the client's own view of the variables that steer a server.
func (c *Client) serverEnv() []string {
	env := os.Environ()
	for _, name := range []string{"HOME", "TMPDIR", "ADB_EMU", "ADB_MDNS", "ADB_USB", "ADB_VENDOR_KEYS"} {
		if value := c.getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// findProgram also looks in the SDK's usual folders, since an app that is opened by a click gets a short PATH.
func findProgram(getenv func(string) string) (string, error) {
	folders := append(filepath.SplitList(getenv("PATH")), sdk.Folders(getenv, sdk.ToolsFolder)...)
	if runtime.GOOS == "darwin" {
		folders = append(folders, "/opt/homebrew/bin", "/usr/local/bin")
	}
	if program := sdk.Find("adb", folders); program != "" {
		return program, nil
	}
	return "", fault.New(fault.Device, "adb, the program that talks to Android phones, was not found.").
		Fix("Install it with `%s` or from Menu → Devices → Connect a phone, or set ANDROID_HOME to your Android SDK.", sdk.InstallCommand(getenv)).Wrap(ErrNotInstalled)
}

func serverFault(err error) error {
	return fault.New(fault.Device, "The adb server did not answer properly: %v.", err).
		Fix("Run `adb kill-server`, then try again.").Wrap(err)
}
