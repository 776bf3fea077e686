package githubwatch

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/base/store"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/session"
	"sidepocket/backend/feature/githubwatch/news"
)

const (
	maxWatches      = 40
	maxInstructions = 2000
	// keepEnded is how long an ended watch is listed, and can go on where it left off.
	keepEnded = 30 * 24 * time.Hour

	stopped = "It was stopped."
)

// PullRequest asks for a watch on a pull request. It replaces the one that the session has.
type PullRequest struct {
	Session int64
	// Pull is a number, owner/name#number or a URL. "" is the pull request of the folder's branch.
	Pull    string
	MaxMode agent.Mode
	// Limited is true for work without all of the owner's rights. A watch may have begun it, and may not give itself ten more messages.
	Limited bool
}

// RepoRequest asks for a watch on a repository.
type RepoRequest struct {
	// Session is 0 for the Assistant's chat.
	Session      int64
	Repo         string
	Events       []string
	Instructions string
	MaxMode      agent.Mode
}

// WatchPull starts a watch on a pull request. One that the session has had before goes on where it left off.
func (s *Service) WatchPull(ctx context.Context, request PullRequest) (Watch, error) {
	target, err := s.target(ctx, pullModule, request.Session)
	if err != nil {
		return Watch{}, err
	}
	client, err := s.connect(ctx)
	if err != nil {
		return Watch{}, err
	}
	name, pull, err := client.FindPull(ctx, target.Settings.Folder, strings.TrimSpace(request.Pull))
	if err != nil {
		return Watch{}, err
	}
	if pull.GetState() != "open" {
		return Watch{}, fault.New(fault.Invalid, "%s is merged or closed.", name).Fix("Watch one that is open.")
	}
	return s.save(ctx, func(tx *sql.Tx) (id int64, err error) {
		err = tx.QueryRow(`INSERT INTO watches (session, server, repo, number, title, url, head, max_mode, since, active_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
			ON CONFLICT DO UPDATE SET messages = iif(ended = '', messages, 0), ended = '', max_mode = ?8, active_at = ?10 WHERE ended = '' OR NOT ?11 RETURNING id`,
			target.ID, client.Server, name.Repo.String(), name.Number, safetext.Line(pull.GetTitle(), 200), pull.GetHTMLURL(), pull.GetHead().GetSHA(),
			request.MaxMode.Lower(agent.Ask), client.Now().UnixMilli(), s.now().UnixMilli(), request.Limited).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			return 0, fault.New(fault.Refused, "The watch on %s has ended, and work that the owner did not ask for just now cannot start it again.", name).Fix("The owner can, with /watch.")
		}
		var another bool
		if err == nil && request.Limited {
			err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM watches WHERE session = ? AND number != 0 AND id != ?)`, target.ID, id).Scan(&another)
		}
		if another {
			return 0, fault.New(fault.Refused, "This session has watched another pull request, and work that the owner did not ask for just now cannot change that.").Fix("The owner can, with /watch.")
		}
		if err == nil {
			_, err = tx.Exec(`UPDATE watches SET `+ending+` WHERE session = ? AND number != 0 AND id != ? AND ended = ''`,
				"The session watches another pull request now.", s.now().UnixMilli(), target.ID, id)
		}
		return id, err
	})
}

// WatchRepo starts a watch on a repository. Asking for the same again gives the same watch.
func (s *Service) WatchRepo(ctx context.Context, request RepoRequest) (Watch, error) {
	planned, err := s.plan(ctx, request)
	if err != nil {
		return Watch{}, err
	}
	client, err := s.connect(ctx)
	if err != nil {
		return Watch{}, err
	}
	found, _, err := client.Repositories.Get(ctx, planned.repo.Owner, planned.repo.Name)
	if err != nil {
		return Watch{}, client.Explain(err, "the repository "+planned.repo.String())
	}
	return s.save(ctx, func(tx *sql.Tx) (id int64, err error) {
		err = tx.QueryRow(`INSERT INTO watches (session, server, repo, number, url, events, instructions, max_mode, since, active_at) VALUES (?, ?, ?, 0, ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET max_mode = excluded.max_mode RETURNING id`,
			planned.Session, client.Server, planned.repo.String(), found.GetHTMLURL(), strings.Join(planned.Events, ","), planned.Instructions,
			request.MaxMode.Lower(agent.Ask), client.Now().UnixMilli(), s.now().UnixMilli()).Scan(&id)
		return id, err
	})
}

// plan checks a request without asking GitHub, and gives the watch that it would make.
func (s *Service) plan(ctx context.Context, request RepoRequest) (r record, err error) {
	target, err := s.target(ctx, repoModule, request.Session)
	if err != nil {
		return r, err
	}
	r.Session, r.SessionTitle = target.ID, target.Title
	if strings.TrimSpace(request.Repo) == "" {
		return r, fault.New(fault.Invalid, "No repository is named.").Fix("Give owner/name, or its URL.")
	}
	if r.repo, err = s.server().ParseRepo(request.Repo); err != nil {
		return r, err
	}
	if r.Events, err = parseEvents(request.Events); err != nil {
		return r, err
	}
	r.Instructions = safetext.Printable(strings.TrimSpace(strings.TrimPrefix(request.Instructions, "\uFEFF")))
	switch length := utf8.RuneCountInString(r.Instructions); {
	case length == 0:
		err = fault.New(fault.Invalid, "The watch has no instructions.").Fix("Say what should be done when something happens.")
	case length > maxInstructions:
		err = fault.New(fault.Invalid, "The instructions are longer than %d characters.", maxInstructions).Fix("Put them in a file, and name that file.")
	}
	return r, err
}

// parseEvents gives the named sorts of event, each once and in a fixed order.
func parseEvents(named []string) ([]string, error) {
	synonyms := map[string]string{"issue": news.Issues, "pull": news.Pulls, "pr": news.Pulls, "prs": news.Pulls, "release": news.Releases, "mention": news.Mentions}
	choices := strings.Join(news.Events(), ", ")
	words := strings.FieldsFunc(strings.ToLower(strings.Join(named, ",")), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		if event, known := synonyms[word]; known {
			words[i] = event
		} else if !slices.Contains(news.Events(), word) {
			return nil, fault.New(fault.Invalid, "%s is not an event.", safetext.Quoted(word, 40)).Fix("Choose from %s.", choices)
		}
	}
	if len(words) == 0 {
		return nil, fault.New(fault.Invalid, "No event is chosen.").Fix("Choose from %s.", choices)
	}
	return slices.DeleteFunc(news.Events(), func(event string) bool { return !slices.Contains(words, event) }), nil
}

// target is the session that a new watch would write to.
func (s *Service) target(ctx context.Context, module string, id int64) (target session.Session, err error) {
	if !s.On(module) {
		return target, fault.New(fault.Refused, "These watches are turned off.").Fix("Turn them on in Menu → Extensions.")
	}
	if id == 0 {
		target, err = s.Assistant(ctx, agent.Owner)
	} else {
		target, err = s.Sessions.Get(ctx, id)
	}
	switch {
	case err != nil:
	case module == pullModule && target.Settings.Kind != kinds.Folder:
		err = fault.New(fault.Invalid, "A pull request is watched by a session in a folder.").Fix("Choose one of those.")
	case !receives(target):
		err = fault.New(fault.Invalid, "A watch cannot write to a task, a subagent or a guest's session.").Fix("Choose the Assistant, or a session of your own.")
	}
	return target, err
}

func receives(target session.Session) bool {
	return target.Settings.Kind != kinds.Task && target.Relation != agent.Subagent && (target.Creator == "" || target.Creator == agent.Owner)
}

// save stores a watch within the limit on their number, and has it looked at.
func (s *Service) save(ctx context.Context, store func(*sql.Tx) (int64, error)) (Watch, error) {
	var id int64
	err := s.DB.Write(func(tx *sql.Tx) (err error) {
		if id, err = store(tx); err != nil {
			return err
		}
		var count int
		if err := tx.QueryRow(`SELECT count(*) FROM watches WHERE ended = ''`).Scan(&count); err != nil {
			return err
		}
		if count > maxWatches {
			return fault.New(fault.Invalid, "There are %d watches already.", maxWatches).Fix("Remove one in Menu → Watches.")
		}
		_, err = tx.Exec(`DELETE FROM watches WHERE ended != '' AND active_at < ?`, s.now().Add(-keepEnded).UnixMilli())
		return err
	})
	if err != nil {
		return Watch{}, err
	}
	r, err := s.record(ctx, id)
	s.mu.Lock()
	delete(s.turns, id)
	s.mu.Unlock()
	s.changed()
	return r.Watch, err
}

// ending sets the reason and the time of a watch's end.
const ending = `ended = ?, active_at = ?, problem = '', refusal = ''`

// Stop ends a watch on a pull request, and remembers what it has delivered.
func (s *Service) Stop(id int64) error {
	defer s.Notices.Withdraw(topicOf(id, "*"))
	defer s.changed()
	return s.DB.Exec(`UPDATE watches SET `+ending+` WHERE id = ? AND number != 0 AND ended = ''`, stopped, s.now().UnixMilli(), id)
}

// Remove deletes a watch of either kind.
func (s *Service) Remove(id int64) error {
	defer s.Notices.Withdraw(topicOf(id, "*"))
	defer s.changed()
	return s.DB.Exec(`DELETE FROM watches WHERE id = ?`, id)
}

// SetAnyone says whether a repository watch also hears people without write access. Only the owner's window calls it.
func (s *Service) SetAnyone(id int64, anyone bool) error {
	defer s.changed()
	_, err := store.Returning[int64](s.DB, `UPDATE watches SET anyone = ? WHERE id = ? AND number = 0 RETURNING id`, anyone, id)
	return store.IfMissing(err, noWatch(id))
}
