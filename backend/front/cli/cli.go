// Package cli is the command line. Arguments are parsed where they were typed, and again by the process that
// owns the data folder, which does the work.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sidepocket/backend"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/front/instance"
)

// The exit statuses.
const (
	ExitDone      = 0
	ExitFailed    = 1
	ExitWrongCall = 2
	// ExitOwnerQuit asks `sidepocket mcp` to go on with the next owner. No process ends with it.
	ExitOwnerQuit = -1
)

// With this text, cobra would tell whoever double-clicks the app on Windows to use a terminal, and exit.
func init() { cobra.MousetrapHelpText = "" }

// ServeFlag starts a process that owns the data folder for commands, with no window.
const ServeFlag = "serve"

// Action is what a command line asks for.
type Action int

// The actions.
const (
	// Exit means that Parse has done it all: help, the version, or a wrong call.
	Exit Action = iota
	OpenWindow
	RunCommand
	Serve
)

// Invocation is a parsed command line.
type Invocation struct {
	Action Action
	// Status is the exit status for Exit.
	Status int
	// DataDir is the --data flag.
	DataDir string
	// ServesMCP is true for bare `mcp`.
	ServesMCP bool
	// promisesResult is true when a script expects a last line of JSON, whatever happens.
	promisesResult bool
}

// Fail reports an error that kept the command from running or finishing, and returns the exit status.
func (i Invocation) Fail(stdout, stderr io.Writer, err error) int {
	if i.promisesResult {
		jsonOutput{stdout}.result(result{Text: err.Error()})
	}
	return Report(stderr, err)
}

// Parse checks a command line without touching the data folder.
func Parse(args []string, stdout, stderr io.Writer) Invocation {
	p := &program{}
	p.invocation.Status = p.execute(context.Background(), args, stdout, stderr)
	return p.invocation
}

// Run carries out a caller's command, and returns its exit status. hasWindow tells whether approvals can be left to the window.
func Run(ctx context.Context, app *backend.App, caller *instance.Caller, hasWindow func() bool) int {
	p := &program{app: app, caller: caller, hasWindow: hasWindow}
	return p.execute(ctx, caller.Args, caller.Stdout, caller.Stderr)
}

// Report prints an error and returns its exit status.
func Report(stderr io.Writer, err error) int {
	fmt.Fprintln(stderr, "sidepocket:", safetext.Printable(err.Error()))
	if fault.KindOf(err) == fault.Invalid {
		return ExitWrongCall
	}
	return ExitFailed
}

// program is one command line at work. app is nil while it is only being parsed.
type program struct {
	app        *backend.App
	caller     *instance.Caller
	hasWindow  func() bool
	invocation Invocation
	yes        bool
}

// workError marks an error of the work, as opposed to one of the command line.
type workError struct{ error }

// does makes a command's action, which parsing alone skips.
func (p *program) does(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		p.invocation.Action = RunCommand
		if p.app == nil {
			return nil
		}
		if err := work(command.Context(), args); err != nil {
			return workError{p.app.DB.Explain(err)}
		}
		return nil
	}
}

func (p *program) execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := p.root()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if p.invocation.ServesMCP && p.caller != nil && p.caller.Owned.Err() != nil {
		return ExitOwnerQuit
	}
	if failure, ok := errors.AsType[workError](err); ok {
		return Report(stderr, failure.error)
	}
	if err != nil && fault.KindOf(err) != fault.Invalid {
		err = fault.New(fault.Invalid, "%s.", strings.TrimRight(strings.Join(strings.Fields(err.Error()), " "), ".")).Fix("See `%s --help`.", command.CommandPath())
	}
	if err != nil {
		return Report(stderr, err)
	}
	return ExitDone
}

func (p *program) root() *cobra.Command {
	var serve bool
	root := &cobra.Command{
		Use:               "sidepocket",
		Long:              "Sidepocket is an AI agent that works in your folders and on your Android phone.\nWith no command it opens the window.",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		Run: func(*cobra.Command, []string) {
			if p.invocation.Action = OpenWindow; serve {
				p.invocation.Action = Serve
			}
		},
	}
	root.PersistentFlags().StringVar(&p.invocation.DataDir, "data", "", "the data `DIR` (default PI_POCKET_DIR, else ~/.pi-pocket)")
	root.Flags().BoolVar(&serve, ServeFlag, false, "")
	root.Flags().Lookup(ServeFlag).Hidden = true
	root.AddCommand(p.runCommand(), p.resumeCommand(), p.sessionsCommand(), p.exportCommand(), p.contextCommand(), p.modelsCommand(),
		p.signInCommand(), p.signOutCommand(), p.configCommand(), p.limitCommand(), p.devicesCommand(), p.screenCommand(), p.doctorCommand(),
		p.extensionsCommand(), p.mcpCommand(), p.grantsCommand(), p.changesCommand(),
		p.undoCommand("undo", "Take back what a session's latest turn changed"), p.undoCommand("redo", "Bring back what undo took back"))
	root.SetVersionTemplate("sidepocket {{.Version}}\n")
	addCommonFlags(root)
	return root
}

// addCommonFlags lets --help and --version stand before or after any command.
func addCommonFlags(command *cobra.Command) {
	command.InitDefaultHelpFlag()
	command.Version = backend.Version
	command.Flags().Bool("version", false, "print the version")
	for _, child := range command.Commands() {
		addCommonFlags(child)
	}
}

// listing makes a command that prints JSON with --json, else a table whose first row is its heading.
func listing[T any](p *program, use, short string, fetch func(context.Context) ([]T, error), heading string, row func(T) []string) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: p.does(func(ctx context.Context, _ []string) error {
		items, err := fetch(ctx)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(p.caller.Stdout, items)
		}
		if len(items) == 0 {
			return nil
		}
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, heading)
		for _, item := range items {
			fmt.Fprintln(table, safetext.Printable(strings.Join(row(item), "\t")))
		}
		_ = table.Flush() // A Builder takes everything.
		_, err = io.WriteString(p.caller.Stdout, text.String())
		return err
	})}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// say prints a command's answer as a line of standard output.
func (p *program) say(format string, args ...any) error {
	_, err := fmt.Fprintf(p.caller.Stdout, format+"\n", args...)
	return err
}

func parseSessionID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id <= 0 {
		return 0, fault.New(fault.Invalid, "%q is not a session id.", text).Fix("Use a number from `sidepocket sessions`.")
	}
	return id, nil
}
