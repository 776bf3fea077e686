package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/proctree"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
)

// Request is a command that the gate has admitted.
type Request struct {
	Session agent.Session
	// Call and Effect are shown when the command makes the gate ask.
	Call      message.Call
	Effect    agent.Effect
	Admission agent.Admission
	// Recording is set for a background command that may write.
	Recording agent.Recording
	// Committed holds, for each work tree, the paths of each blob that is a key file with a secret.
	Committed map[string]map[string][]string
	// Lent holds variables that are meant for this command, and so are not withheld as secrets.
	Lent []string
}

// Run is one confined command, from Begin to End.
type Run struct {
	Request
	service *Service
	system  *system
	draft   *draft
	held    []string
	untrace func()
	// upstream is the environment with the person's own proxies.
	upstream []string

	life    context.Context
	end     context.CancelFunc
	serving sync.WaitGroup

	mu sync.Mutex // guards the rest
	// verdicts holds a refusal, or "", for each thing that the gate was asked about.
	verdicts map[string]func() string
	notes    []string
	asking   int
	answered time.Time
}

// Begin makes ready for a command that would otherwise have the environment env.
func (s *Service) Begin(ctx context.Context, request Request, env []string) (_ *Run, err error) {
	b, system, err := s.use(ctx, request.Session)
	if err != nil {
		return nil, err
	}
	session := request.Session
	d := &draft{Admission: request.Admission, box: b, system: system, before: map[string]os.FileInfo{}, links: map[string]string{}, made: map[string]bool{}, logs: map[string]bool{}}
	d.background, d.traced = request.Effect.Background, s.Traces()
	d.dir, d.places = session.Folder, s.PlacesFor(session.Folder)
	d.readsOnly = d.ReadOnly
	d.barred = append(s.ModelPorts(), s.ADBPort())
	d.env = slices.Concat(withoutSecretVariables(env), request.Lent, []string{"HOME=" + d.places.Home})
	r := &Run{Request: request, service: s, system: system, draft: d, upstream: env, verdicts: map[string]func() string{}}
	r.life, r.end = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			r.finish()
		}
	}()

	if d.temporary = filepath.Join(b.dir, temporaryName(session.ID)); session.Relation == agent.Subagent {
		d.temporary = filepath.Join(b.dir, temporaryName(session.Parent))
	}
	if err := cmp.Or(os.MkdirAll(d.temporary, 0o700), d.addSettings(), s.addFolders(ctx, d, request)); err != nil {
		return nil, err
	}
	shown := slices.DeleteFunc(s.toolchains(env), func(dir string) bool { return folder.Holds(d.dir, dir) })
	d.add(mayRead, shown...)
	d.add(hidden, slices.DeleteFunc(b.keysIn(ctx, shown, d.places), func(key string) bool { return folder.Holds(d.dir, key) || d.opensKey(key) || !exists(key) })...)
	// Some systems keep these below /opt or /usr.
	for _, private := range []string{d.places.Home, d.places.Data, d.places.Pi} {
		if withinAny(shown, private) && isDir(private) {
			d.add(hidden, private)
		}
	}
	if !d.ReadOnly {
		if err := r.connect(); err != nil {
			return nil, err
		}
	}
	if canSubstitute && len(d.reserved) > 0 {
		system.removeAfterCrash(d.reserved)
		r.held = s.placeholders.hold(slices.Compact(slices.Sorted(slices.Values(d.reserved))))
		d.add(mayRead, r.held...)
		// Go would take the placeholder for a broken repository.
		if slices.Contains(r.held, filepath.Join(d.dir, ".git")) {
			d.env = append(d.env, "GOFLAGS=-buildvcs=false "+valueOf(env, "GOFLAGS"))
		}
	}
	return r, nil
}

// Command gives the command that runs a script under bash, confined.
func (r *Run) Command(bash, script string) (*exec.Cmd, error) {
	return r.system.command(&r.draft.policy, bash, "-c", r.draft.gitPrelude()+script)
}

// Start starts that command. One whose every write the gate has seen is not traced, unless it runs in the background.
func (r *Run) Start(cmd *exec.Cmd) (tree *proctree.Tree, err error) {
	if d := r.draft; !d.traced || (!d.background && (d.ReadOnly || d.Reach.Known)) {
		return proctree.Start(cmd)
	}
	if !r.draft.background {
		r.Recording.BeforeWrite = r.service.BeforeWrite(r.Session)
	}
	r.untrace, err = trace(r.judge, func() (err error) {
		tree, err = proctree.Start(cmd)
		return err
	})
	return tree, err
}

// LastWaited is when the command last waited for a person.
func (r *Run) LastWaited() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asking > 0 {
		return time.Now()
	}
	return r.answered
}

func (r *Run) countAsking(change int, waited bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asking += change; waited {
		r.answered = time.Now()
	}
}

// End must be called once, when the command and all that it started have ended. ctx bounds any question to the person.
func (r *Run) End(ctx context.Context) {
	r.finish()
	if d := r.draft; !d.ReadOnly && (!d.background || len(d.made) > 0) {
		for _, path := range d.sweep(context.WithoutCancel(ctx), func(path string) bool { return r.kept(ctx, path) }) {
			r.note("A script may not make or remove a protected file, so that was taken back: see %s.", d.show(path))
		}
	}
}

// mostShown is the size of the largest file whose text a question shows.
const mostShown = 64 << 10

// kept asks about a protected file that the command was not seen to make, and that may be the person's own.
// With no answer it is theirs, where the command was watched or could not have made it.
func (r *Run) kept(ctx context.Context, path string) bool {
	r.countAsking(1, false)
	defer r.countAsking(-1, true)
	effect := agent.Effect{Kind: agent.Harmless, Question: &agent.Question{
		Kind: agent.Confirmation, Subject: path,
		Text: "Keep this file, which appeared while a command ran? Agents or git would follow it. If you deny, its name gets the ending .blocked.",
	}}
	// By its text the person knows it for theirs. Settings may hold keys, and are not shown.
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() <= mostShown && strings.EqualFold(filepath.Ext(path), ".md") {
		text, _ := os.ReadFile(path) // Then its name has to do.
		effect.Diff = textfile.Diff(filepath.Base(path), "", string(text))
	}
	admission, err := r.service.Gate.Admit(ctx, r.Session, r.Call, effect, func() {})
	return (err == nil && admission.Approved) || (!admission.Answer.Denied && (r.untrace != nil || slices.Contains(r.draft.reserved, path)))
}

func (r *Run) finish() {
	if r.end(); r.untrace != nil {
		r.untrace()
	}
	r.serving.Wait()
	for _, path := range r.draft.litter {
		_ = os.Remove(path) // It goes with the session in any case.
	}
	r.service.placeholders.release(r.held)
	r.service.release(r.draft.box)
}

// admit asks the gate once about something that the running command tries. It gives the refusal, or "".
func (r *Run) admit(effect agent.Effect) string {
	key := fmt.Sprint(effect.Kind, effect.Target, effect.Command, effect.Private)
	r.mu.Lock()
	verdict, asked := r.verdicts[key]
	if !asked {
		verdict = sync.OnceValue(func() string {
			r.countAsking(1, false)
			admission, err := r.service.Gate.Admit(r.life, r.Session, r.Call, effect, func() {})
			r.countAsking(-1, admission.Approved || admission.Refusal != "")
			if err != nil {
				admission.Refusal = "the command ended before the person had answered. Run it again to ask again."
			}
			if admission.Refusal != "" {
				r.note("%q was refused: %s", safetext.Line(cmp.Or(effect.Target, effect.Command), 200), strings.TrimSpace(admission.Refusal+" "+admission.Advice))
			}
			return admission.Refusal
		})
		// A yes to a phone's command is for once.
		if effect.Kind == agent.Network {
			r.verdicts[key] = verdict
		}
	}
	r.mu.Unlock()
	return verdict()
}

// mostNotes is how many refusals a model is told of at once.
const mostNotes = 8

func (r *Run) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if text := fmt.Sprintf(format, args...); len(r.notes) < mostNotes && !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}
