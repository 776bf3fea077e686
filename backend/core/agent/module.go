package agent

import (
	"context"

	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/message"
)

// Module is a feature: all that it adds to the app. Only Name is needed.
type Module struct {
	Name string
	// A module with a Title has a switch in Menu → Extensions. Unless it is Reserved, a drop-in may take its name
	// and those of its tools and commands, so that one written before the module keeps working.
	Title, Description string
	Reserved           bool
	// Open runs once every module is registered, before the app is used. It is for upgrades and stored choices, and starts no work.
	Open func(ctx context.Context)
	// Start begins what only the open app does by itself, and Stop ends that. Close comes later, once the runs are suspended.
	Start, Stop, Close func()
	// Switched hears that the module was turned on or off. It must not wait.
	Switched func()
	// Ready waits for the modules that this one is still loading.
	Ready func(ctx context.Context)

	// Models are found by their Ref, before any provider is asked.
	Models   []Model
	Kinds    []Kind
	Tools    []Tool
	Sections []Section
	// Commands lists the slash commands for a session, whose ID is 0 before its first message.
	Commands func(session Session) []SlashCommand
	Hooks    Hooks
}

// Overridable reports whether a drop-in may take the module's names.
func (m Module) Overridable() bool { return m.Title != "" && !m.Reserved }

// Section is a part of the system prompt. Render runs once a run; an empty result is left out.
type Section struct {
	Kinds  []string
	Render func(ctx context.Context, session Session) (string, error)
}

// Fact is something about a session's surroundings that may change.
type Fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Moment is where a conversation stands when facts are wanted.
type Moment struct {
	History []message.Message
	// Told holds the facts that the model has had since the latest summary, by name. Opening is true for the first request since then.
	Told    map[string]string
	Opening bool
	// Compact marks a model that should get no more than it must.
	Compact bool
}

// SlashCommand is a message that starts with /Name. It runs at once, without a model.
type SlashCommand struct {
	Name        string                                                             `json:"name"`
	Usage       string                                                             `json:"usage"`
	Description string                                                             `json:"description"`
	Run         func(ctx context.Context, arguments string) (CommandResult, error) `json:"-"`
	// Relayed marks a command that only composes a message, so that a feature or an agent may send it too.
	Relayed bool `json:"-"`
	// Guests marks a command that shows and changes nothing of the owner's, so that a guest may use it.
	Guests bool `json:"-"`
}

// CommandResult is an answer for the person, or a message to post in the command's place.
type CommandResult struct {
	Reply string
	// Card is the reply as the window draws it. It may be nil.
	Card *message.Card
	Post *message.Message
	// Session is one that the command has begun, when it was sent before any.
	Session int64
	// DropsHeld takes back the messages that a Stop holds, in the transaction that accepts Post.
	DropsHeld bool
}

// Run is a run under way, for a hook that acts in it.
type Run interface {
	Session() Session
	History() []message.Message
	// Status tells the people who watch what the run waits for; "" clears it.
	Status(text string)
	// Append stores a message between steps.
	Append(message.Message) error
	// Admit passes an action of the hook's own through the gate, as a model's call would.
	Admit(ctx context.Context, call message.Call, effect Effect) (Admission, error)
	// BeforeAction runs the hooks of that name, just before an admitted action of the hook's own.
	BeforeAction(ctx context.Context, effect Effect) (Done, error)
}

// Done must be called once, when an action is over. failed is true when it reported an error.
type Done func(failed bool)

// Recording lets Undo follow a command that outlives its call.
type Recording struct {
	// BeforeWrite, if set, saves a file, or with tree all below a folder. It reports whether Undo could bring that back.
	BeforeWrite func(path string, tree bool) bool
	End         func()
}

// Hooks let a module take part in every run. Any of them may be nil.
type Hooks struct {
	// BeforePost may add to a message before the inbox accepts it, or refuse it with an error.
	BeforePost func(ctx context.Context, session Session, posted *message.Message) error
	// Redact takes what must not be stored out of the text that gives a new session its title.
	Redact func(ctx context.Context, session Session, text string) string
	// TakeSecret uses a person's text as the secret that a question waits for, and gives the reply; "" lets the text pass.
	TakeSecret func(ctx context.Context, session Session, text string) (reply string, err error)
	// IsSecret reports whether an unsent text may be the start of such a secret.
	IsSecret func(ctx context.Context, session Session, draft string) bool
	// Hidden gives values that no tool's output may show in a session.
	Hidden func(session Session) secret.Set
	// CommandEnv gives variables for one command, as NAME=value.
	CommandEnv func(ctx context.Context, session Session, command string) []string
	// HoldsSecret reports whether deleting a session must leave no trace in the database's files.
	HoldsSecret func(ctx context.Context, session Session) bool
	// BeforeStep runs before each request is built. An error ends the run.
	BeforeStep func(ctx context.Context, run Run) error
	// Facts gives what a conversation's model should know now. Only those that it has not had are sent.
	Facts func(ctx context.Context, session Session, now Moment) []Fact
	// BeforeRequest may change a request.
	BeforeRequest func(ctx context.Context, session Session, request *Request) error
	// BeforeSend takes secrets out of a request, once every BeforeRequest hook has had it. It also sees those made beside a run.
	BeforeSend func(ctx context.Context, session Session, request *Request) error
	// AfterReply sees each reply once it is stored, before its calls run. It must not wait, nor keep history.
	AfterReply func(session Session, history []message.Message)
	// OnYield sees the answer that would end a run. A text that it returns is the next message, and the run goes on.
	OnYield func(ctx context.Context, session Session, answer message.Message) string
	// Verify judges the answer that would end a run, once no OnYield hook has more to say. A message that it returns
	// sends the run on, and an error fails it. It must bound how often it does so itself.
	Verify func(ctx context.Context, run Run) (*message.Message, error)
	// BeforeEnd runs when a run has its outcome, before that is stored. After a crash it may run again.
	BeforeEnd func(ctx context.Context, session Session, history []message.Message, outcome *Outcome)
	// WrapTool may put another tool of the same name in a tool's place, for one run.
	WrapTool func(ctx context.Context, session Session, tool Tool) Tool
	// BeforeTool may change a call's arguments, or block it with an error. The gate judges the final arguments.
	BeforeTool func(ctx context.Context, session Session, call *message.Call) error
	// Readable lists folders that work in dir may read without asking, and Protected files that it may not change without asking.
	Readable, Protected func(dir string) []string
	// Loss says what an effect would destroy for good, which makes the gate ask, or gives "".
	Loss func(ctx context.Context, session Session, effect Effect) (string, error)
	// Doubt says why the words of a Handover may not be the person's wish, which has them confirmed in every mode, or gives "".
	Doubt func(ctx context.Context, session Session) (string, error)
	// BeforeAsking runs when a call that may change something is about to wait for a person. It must not wait itself.
	BeforeAsking func(ctx context.Context, session Session, effect Effect)
	// BeforeAction runs after the gate has allowed a call that may change something. An error ends the run.
	BeforeAction func(ctx context.Context, run Run, effect Effect) (Done, error)
	// AfterTool may change a result before it is stored.
	AfterTool func(ctx context.Context, session Session, call message.Call, result *Result)
	// Conceal takes secrets out of a result, once every AfterTool hook has had it. It also sees why a call could not be prepared.
	Conceal func(ctx context.Context, session Session, call message.Call, result *Result)
	// AfterEnd ends what the module keeps running for a session; 0 means every session. Stopping a reply does not call it.
	AfterEnd func(session int64)
	// AfterRevoke removes what the module would still do for a person in the sessions that they have lost.
	AfterRevoke func(ctx context.Context, person string, lost func(session int64) bool) error
	// Project gives the person's folder that a session's own copy stands for, or "". It must not wait.
	Project func(dir string) string
	// Restore brings back a session's folder, if the module has put it away.
	Restore func(ctx context.Context, dir string) error
	// AfterArchive hears that a session was archived, or brought back.
	AfterArchive func(session int64)
	// AfterFork copies what the module keeps for a session to its fork.
	AfterFork func(from, to int64) error
	// BeforeDelete sees a session that is about to be deleted, while the rows that refer to it still do.
	BeforeDelete func(ctx context.Context, session int64) error
	// AfterDelete removes what the module keeps outside the database for a deleted session.
	AfterDelete func(session int64) error
}
