package bindings

import (
	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/review"
)

// Review is the pane's Changes tab.
type Review struct{ Deps }

// InRepository reports whether a session's folder is in a git repository.
func (r *Review) InRepository(session int64) (bool, error) {
	return r.app.Review.InRepository(r.ctx, agent.Owner, session)
}

// Compare returns the changes of a scope.
func (r *Review) Compare(query review.Query) (review.Comparison, error) {
	return r.app.Review.Compare(r.ctx, agent.Owner, query)
}

// Draft returns the unsent comments and commit message.
func (r *Review) Draft(session int64) (review.Draft, error) {
	return r.app.Review.Draft(r.ctx, agent.Owner, session)
}

// SaveDraft stores them.
func (r *Review) SaveDraft(session int64, draft review.Draft) error {
	return r.app.Review.SaveDraft(r.ctx, agent.Owner, session, draft)
}

// SendComments posts comments as one message.
func (r *Review) SendComments(session int64, comments []review.Comment) error {
	return r.app.Review.SendComments(r.ctx, agent.Owner, session, comments)
}

// Suggest returns a commit message for some uncommitted files.
func (r *Review) Suggest(session int64, paths []string) (review.Suggestion, error) {
	return r.app.Review.Suggest(r.ctx, agent.Owner, session, paths)
}

// Commit commits the chosen files.
func (r *Review) Commit(request review.Commit) (review.Committed, error) {
	return r.app.Review.Commit(r.ctx, agent.Owner, request)
}
