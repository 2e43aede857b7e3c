-- Preferences, and the outbox from which people who are away are reached.

-- +goose Up
-- +goose StatementBegin

-- A user without a row has the defaults. Mutes are in intray.mute.
CREATE TABLE intray.preference (
    user_id          text COLLATE "C" PRIMARY KEY,
    email            boolean NOT NULL DEFAULT true,
    -- Of the token in their mail's unsubscribe link, once they have had a mail.
    unsubscribe_hash bytea UNIQUE
);

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA intray FROM PUBLIC;
-- +goose StatementEnd
