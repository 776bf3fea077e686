// Package sessiondb is what other packages may ask of the sessions' tables. The constants are subqueries, so that
// a statement on the caller's own tables stays one statement.
package sessiondb

import (
	"context"
	"time"

	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
)

const ancestors = `(WITH RECURSIVE lineage (id) AS (SELECT ?1 UNION SELECT parent FROM sessions JOIN lineage USING (id) WHERE parent IS NOT NULL`

// Unfinished is the condition on a row of sessions that it has work to do.
const Unfinished = `(running OR EXISTS (SELECT 1 FROM inbox WHERE inbox.session = sessions.id AND state = 'waiting'))`

const (
	// Titles is every session with its title.
	Titles = `(SELECT id, title FROM sessions)`
	// Lineage is the session ?1 and those above it.
	Lineage = ancestors + `) SELECT id, title FROM sessions WHERE id IN lineage)`
	// SeenWith is the session ?1 and those whose readers see it too. A linked session stands by itself.
	SeenWith = ancestors + ` AND relation != 'linked') SELECT id, creator FROM sessions WHERE id IN lineage)`
	// Heads gives each session the one that it counts as: a subagent's parent, and otherwise itself.
	Heads = `(SELECT own.id, head.id AS head, head.title FROM sessions own JOIN sessions head ON head.id = iif(own.relation = 'subagent', own.parent, own.id))`
	// Models is each session that has a parent, with the models of both.
	Models = `(SELECT own.id, own.model, own.parent, above.model AS parent_model FROM sessions own JOIN sessions above ON above.id = own.parent)`
	// Requesters is every session with the person whose message started its current work.
	Requesters = `(SELECT id, requester FROM sessions)`
	// AssistantChats is the Assistant's sessions, with whose each is.
	AssistantChats = `(SELECT id, creator FROM sessions WHERE kind = '` + kinds.Assistant + `')`
	// LastEntry is the id of the newest entry of all, or 0.
	LastEntry = `(SELECT ifnull(max(id), 0) FROM entries)`
	// Activity is every entry but the tools' results, with its session, and who sent the latest message up to it that is no report.
	Activity = `(SELECT e.id, e.session, e.message, title, kind, ifnull(cause.message ->> 'sender', '') AS sender,
		ifnull(cause.message ->> 'via', '') AS via, cause.message ->> 'front' AS front
		FROM entries e JOIN sessions ON sessions.id = e.session LEFT JOIN entries cause ON cause.id = (SELECT id FROM entries
			WHERE session = e.session AND id <= e.id AND message ->> 'sender' != '' AND message ->> 'via' IS NOT '` + message.ViaReport + `' ORDER BY id DESC LIMIT 1)
		WHERE e.message ->> 'role' != 'tool')`
)

// LastReply is the entry of the model's latest message in a session, or 0.
func LastReply(ctx context.Context, q store.Querier, id int64) (int64, error) {
	return store.One[int64](ctx, q, `SELECT ifnull((SELECT id FROM entries WHERE session = ? AND message ->> 'role' = 'assistant' ORDER BY id DESC LIMIT 1), 0)`, id)
}

// CallIsOpen reports whether a session's run is unfinished, and a call in one of its entries has no result yet.
func CallIsOpen(ctx context.Context, q store.Querier, id, entry int64, call string) (bool, error) {
	return store.One[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM sessions WHERE id = ?1 AND running) AND NOT EXISTS
		(SELECT 1 FROM entries WHERE session = ?1 AND id > ?2 AND message ->> '$.result.callId' = ?3)`, id, entry, call)
}

// RequesterOf is the person whose message started a session's current work, or "" when it has had none.
func RequesterOf(ctx context.Context, q store.Querier, id int64) (string, error) {
	return store.One[string](ctx, q, `SELECT requester FROM sessions WHERE id = ?`, id)
}

// FolderOf is the folder that a session works in now, or "" for a kind that has none of the person's.
func FolderOf(ctx context.Context, q store.Querier, id int64) (string, error) {
	return store.One[string](ctx, q, `SELECT iif(kind = ?, folder, '') FROM sessions WHERE id = ?`, kinds.Folder, id)
}

// Posted finds the session that took the post with a key, or gives sql.ErrNoRows.
func Posted(ctx context.Context, q store.Querier, key string) (int64, error) {
	return store.One[int64](ctx, q, `SELECT session FROM inbox WHERE key = ?`, key)
}

// PostedAt is when the inbox took the post with a key, or 0.
func PostedAt(ctx context.Context, q store.Querier, key string) (int64, error) {
	return store.One[int64](ctx, q, `SELECT ifnull(max(created_at), 0) FROM inbox WHERE key = ?`, key)
}

// Pending reports whether a post whose key matches a glob is still to be delivered to a session, or has started
// a task or a subagent there that has not ended.
func Pending(ctx context.Context, q store.Querier, id int64, keyGlob string) (bool, error) {
	return store.One[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM inbox WHERE session = ?1 AND state IN ('waiting', 'held') AND key GLOB ?2)
		OR EXISTS (SELECT 1 FROM sessions WHERE parent = ?1 AND relation != 'linked' AND origin GLOB ?2 AND `+Unfinished+`)`, id, keyGlob)
}

// CountInHour counts the last hour's posts whose keys begin with prefix, but for the one with the key except.
// Those that a wrong clock has dated far ahead do not count.
func CountInHour(ctx context.Context, q store.Querier, prefix, except string, now time.Time) (int, error) {
	return store.One[int](ctx, q, `SELECT count(*) FROM inbox WHERE key > ?1 AND key < ?1 || char(0x10FFFF) AND key != ?2 AND abs(created_at - ?3) < ?4`,
		prefix, except, now.UnixMilli(), time.Hour.Milliseconds())
}

// CountUnattended counts the posts whose keys begin with prefix, since a person (or, with orSchedule, a schedule) last wrote
// to root or a child of it. They are those to the session to, or to any of these when that is 0.
func CountUnattended(ctx context.Context, q store.Querier, root, to int64, prefix string, orSchedule bool) (int, error) {
	return store.One[int](ctx, q, `WITH family AS (SELECT id FROM sessions WHERE id = ?1 OR parent = ?1)
		SELECT count(*) FROM inbox WHERE session IN family AND ?2 IN (0, session) AND key GLOB ?3 || '*'
		AND id > (SELECT ifnull(max(id), 0) FROM inbox WHERE session IN family AND (via = '' OR (via = 'schedule' AND ?4)))`, root, to, prefix, orSchedule)
}

// Steered reports whether a message waits to steer a session's run, from the owner or from whoever began the run.
func Steered(ctx context.Context, q store.Querier, id int64) (bool, error) {
	return store.One[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM inbox JOIN sessions ON sessions.id = session
		WHERE session = ? AND state = 'waiting' AND steer AND sender IN (requester, ?))`, id, agent.Owner)
}
