package session

import (
	"database/sql"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/core/spend"
)

// State is what a session is doing.
type State string

// The states.
const (
	Idle    State = "idle"
	Working State = "working"
	// Waiting has an approval that waits for a person.
	Waiting State = "waiting"
	// Interrupted has unfinished work that goes on when the app opens, or on resume.
	Interrupted State = "interrupted"
	// Held has unfinished work that waits for a spend limit to be raised.
	Held   State = "held"
	Failed State = "failed"
)

// Settings is how a session works. Configure changes Model, Thinking and Mode, and ChangeFolder changes Folder.
type Settings struct {
	// Kind is "folder", "task" or "assistant".
	Kind     string     `json:"kind"`
	Folder   string     `json:"folder"`
	Phone    string     `json:"phone"`
	Model    string     `json:"model"`
	Thinking string     `json:"thinking"`
	Mode     agent.Mode `json:"mode"`
}

// Session is a stored conversation, and the event published when it changes.
type Session struct {
	ID int64 `json:"id"`
	// Parent is 0 for a session that a person started.
	Parent int64 `json:"parent"`
	// Relation is "bond" in JSON, here and in Spawned, because exports show that name and programs read them.
	Relation agent.Relation `json:"bond,omitempty"`
	// Creator is the person whose session it is. Shared is true when it, or the session that it works for, is shared.
	Creator  string   `json:"creator,omitempty"`
	Shared   bool     `json:"shared,omitempty"`
	Title    string   `json:"title"`
	Settings Settings `json:"settings"`
	// Project is the person's folder, for a session whose own is a worktree of it.
	Project  string `json:"project,omitempty"`
	State    State  `json:"state"`
	Unread   bool   `json:"unread"`
	Archived bool   `json:"archived"`
	// Pinned is true when the person keeps it at the top of the sidebar.
	Pinned bool `json:"pinned,omitempty"`
	// Cost is in dollars. Unpriced is true when it leaves out requests to a model with no known price.
	Cost     float64 `json:"cost"`
	Unpriced bool    `json:"unpriced"`
	// FamilyCost adds the sessions under it, and Limit bounds that. HeldBack is the reason for the state Held.
	FamilyCost    float64  `json:"familyCost,omitempty"`
	Limit         *float64 `json:"limit,omitempty"`
	HeldBack      string   `json:"heldBack,omitempty"`
	ContextTokens int64    `json:"contextTokens"`
	ContextWindow int64    `json:"contextWindow"`
	// RunEnded is true for a session that is Waiting only because a command in the background asks.
	RunEnded  bool  `json:"runEnded,omitempty"`
	CreatedAt int64 `json:"createdAt"`
	UpdatedAt int64 `json:"updatedAt"`
}

// EventName implements event.Event.
func (Session) EventName() string { return "session" }

// Unfinished reports whether the session has work to do, whether or not it is doing it.
func (s Session) Unfinished() bool { return s.State != Idle && s.State != Failed }

// Spawned is published when a session is started under another, before any of its own events.
type Spawned struct {
	Session  int64          `json:"session"`
	Parent   int64          `json:"parent"`
	Relation agent.Relation `json:"bond"`
}

// EventName implements event.Event.
func (Spawned) EventName() string { return "spawned" }

// Deleted is published when a session is gone.
type Deleted struct {
	Session int64 `json:"session"`
}

// EventName implements event.Event.
func (Deleted) EventName() string { return "deleted" }

// Entry is one stored message, and the event published when it is added. Ids grow with time.
type Entry struct {
	ID        int64           `json:"id"`
	Session   int64           `json:"session"`
	Message   message.Message `json:"message"`
	CreatedAt int64           `json:"createdAt"`
}

// EventName implements event.Event.
func (Entry) EventName() string { return "entry" }

// Page is a stretch of a transcript, oldest first.
type Page struct {
	Entries  []Entry `json:"entries"`
	HasOlder bool    `json:"hasOlder"`
	HasNewer bool    `json:"hasNewer"`
}

// Queued is a message that the inbox has accepted and not yet delivered.
type Queued struct {
	ID    int64  `json:"id"`
	Text  string `json:"text"`
	Steer bool   `json:"steer"`
	// Held is true after a Stop: it waits for the next message, or for Continue.
	Held bool `json:"held"`
	// From names the subagent whose report this is.
	From string `json:"from,omitempty"`
}

// Queue is a session's undelivered messages, and the event published when they change.
type Queue struct {
	Session  int64    `json:"session"`
	Messages []Queued `json:"messages"`
}

// EventName implements event.Event.
func (Queue) EventName() string { return "queue" }

// Live is progress that is not stored yet, and the event published, at most every 33 ms, when it changes.
type Live struct {
	Session int64 `json:"session"`
	// Seq grows with every event, so that a front can drop those that its View already includes.
	Seq int64 `json:"seq"`
	// Append means that Thinking, Text and Output continue the earlier ones. Otherwise they replace them.
	Append   bool   `json:"append"`
	Thinking string `json:"thinking"`
	Text     string `json:"text"`
	// Output is the end of what the running call CallID has printed.
	CallID string `json:"callId"`
	Output string `json:"output"`
	// Status says what the run waits for.
	Status string `json:"status"`
	// RetryReason and RetryAt are set while a failed request waits for its next attempt.
	RetryReason string `json:"retryReason"`
	RetryAt     int64  `json:"retryAt"`
}

// EventName implements event.Event.
func (Live) EventName() string { return "live" }

// Ended is published when a run ends. Text is the answer, or the reason for failing.
type Ended struct {
	Session int64 `json:"session"`
	// Key is that of the post that began the run, or "" for a recovered one.
	Key     string            `json:"-"`
	Title   string            `json:"title"`
	OK      bool              `json:"ok"`
	Stopped bool              `json:"stopped"`
	Text    string            `json:"text"`
	Files   []message.Brought `json:"files,omitempty"`
	// Quiet is true for an end that nobody needs to hear of.
	Quiet bool `json:"quiet,omitempty"`
}

// EventName implements event.Event.
func (Ended) EventName() string { return "ended" }

// View is all that a front needs to show a session.
type View struct {
	Session Session `json:"session"`
	Page    Page    `json:"page"`
	Queue   Queue   `json:"queue"`
	Live    Live    `json:"live"`
}

// Post is a message for a session's inbox.
type Post struct {
	// Key makes posting idempotent: a second post with the same key does nothing, and runs no command. Empty means a fresh key.
	Key    string
	Sender string
	// Composer marks what was typed in the window, where !command means /! command.
	Composer bool
	// Front is stored with the message.
	Front string
	// Via names what posts in the sender's name. Such a post runs no slash command but those that compose a message.
	Via string
	// Parent, for Start, is the session that the new one is shown under and reports to.
	Parent   int64
	Relation agent.Relation
	// Limit, for Start, is the session's spend limit.
	Limit spend.Limit
	// Source is the session whose agent posts. Its spend limit applies too.
	Source int64
	// Within runs in the transaction that accepts the post, before the post is added. An error refuses it.
	Within func(tx *sql.Tx, session int64) error
	// Title, for Start, replaces the message's first line.
	Title string
	// Follower is a session that is told how the next run ends.
	Follower int64
	// MaxMode is the most that the work for this message may do.
	MaxMode agent.Mode
	// Steer delivers the message at a running session's next pause, rather than when its run ends.
	Steer    bool
	Text     string
	Pictures [][]byte
	Files    []File
	// NoCode is true when the sender has said that Text is a message, though a request waits for a code.
	NoCode bool
	// Attached is added to the message as it is.
	Attached []message.Part
	// Change is applied as by Configure, if the message is accepted.
	Change Settings
	// Env is the environment for the commands of this message's run. It is never stored; nil means the app's own.
	Env []string
}

// File is a file that comes with a post.
type File struct {
	Name string
	Data []byte
}

// Receipt acknowledges a post. Reply is set when a slash command answered in its place;
// Session is then 0 if none was started.
type Receipt struct {
	Session int64         `json:"session"`
	Reply   string        `json:"reply"`
	Card    *message.Card `json:"card,omitempty"`
	// Behind is true when the session was already at work.
	Behind bool `json:"-"`
}

// Hit is a message that a search found.
type Hit struct {
	Session int64        `json:"session"`
	Title   string       `json:"title"`
	Entry   int64        `json:"entry"`
	Role    message.Role `json:"role"`
	Snippet string       `json:"snippet"`
}
