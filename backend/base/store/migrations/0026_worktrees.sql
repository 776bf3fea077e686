-- +goose Up

-- A git worktree that the app made. Its sessions are those whose folder lies in it.
CREATE TABLE worktrees (
    path      TEXT PRIMARY KEY,
    -- The person's checkout, with the branch that it was on and the commit that the work began from.
    project   TEXT NOT NULL,
    origin    TEXT NOT NULL,
    base      TEXT NOT NULL,
    branch    TEXT NOT NULL,
    -- Nothing has worked in one that is found 'making'. A 'closed' one has no folder.
    state     TEXT NOT NULL CHECK (state IN ('making', 'open', 'closed')),
    -- The commit that was last applied to the checkout.
    applied   TEXT NOT NULL,
    -- The files in which the app last left conflict markers, as JSON.
    conflicts TEXT NOT NULL
) STRICT;
