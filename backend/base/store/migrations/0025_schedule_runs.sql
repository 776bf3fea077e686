-- +goose Up

-- run_key is the key of the message that a session works on. origin is its parent's run_key when it was started.
ALTER TABLE sessions ADD COLUMN run_key TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN origin TEXT NOT NULL DEFAULT '';

-- set_at is what the clock showed when the slot was chosen, and rewinds how often the clock has been set back since the schedule was made.
ALTER TABLE schedules ADD COLUMN set_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE schedules ADD COLUMN rewinds INTEGER NOT NULL DEFAULT 0;
UPDATE schedules SET set_at = max(created_at, last_at);
