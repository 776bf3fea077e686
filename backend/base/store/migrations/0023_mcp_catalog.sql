-- +goose Up

-- What a server last listed besides its tools, as JSON.
ALTER TABLE mcp_servers ADD COLUMN catalog TEXT NOT NULL DEFAULT '{}';
-- Whether the keychain holds a browser sign-in for it, and whether it has asked for one.
ALTER TABLE mcp_servers ADD COLUMN signed_in INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mcp_servers ADD COLUMN wants_sign_in INTEGER NOT NULL DEFAULT 0;
