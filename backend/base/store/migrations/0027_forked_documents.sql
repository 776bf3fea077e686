-- +goose Up

-- A fork of the session starts with a copy of a document that forks.
ALTER TABLE extension_documents ADD COLUMN forks INTEGER NOT NULL DEFAULT 0;
