-- +goose Up

-- draft is JSON: the comments that are not sent yet, and the commit message.
CREATE TABLE review_drafts (
    session INTEGER PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    draft   TEXT NOT NULL
) STRICT;
