-- Sources, and the four functions that a source's database role may call.
--
-- They run with their owner's rights, so each fixes its search_path.

-- +goose Up
-- +goose StatementBegin

CREATE TABLE intray.source (
    name       text COLLATE "C" PRIMARY KEY
               CHECK (name ~ '^[a-z][a-z0-9._-]*$' AND length(name) <= 64 AND name NOT IN ('approvals', 'intray')),
    token_hash bytea       NOT NULL UNIQUE,
    db_role    text        UNIQUE,
    unattended boolean     NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- current_user would be the owner here, so the caller is the role that was set
-- or, failing that, the one that connected.
CREATE FUNCTION intray.calling_source() RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    caller text := coalesce(nullif(current_setting('role'), 'none'), session_user);
    tied   text := (SELECT name FROM intray.source WHERE db_role = caller);
BEGIN
    IF tied IS NULL THEN
        RAISE insufficient_privilege USING MESSAGE = format('the database role %I is not tied to a source', caller),
            HINT = format('Run: intray source add NAME --db-role %s', caller);
    END IF;
    RETURN tied;
END $$;

CREATE FUNCTION intray.require(holds boolean, complaint text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = complaint;
    END IF;
END $$;

-- Returns the number of distinct recipients. data may be text, json or jsonb.
CREATE FUNCTION intray.post(
    recipients text[], title text, body text DEFAULT NULL, link text DEFAULT NULL, data anycompatible DEFAULT NULL::text,
    dedupe_key text DEFAULT NULL, kind text DEFAULT NULL, severity text DEFAULT NULL,
    ttl_seconds bigint DEFAULT NULL, quiet boolean DEFAULT false
) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    source  text := intray.calling_source();
    users   text[];
    compact text;
BEGIN
    -- A type of the caller's own could bring a cast, which would run with the owner's rights.
    PERFORM intray.require(pg_typeof(data) = ANY ('{text,varchar,json,jsonb}'), 'data must be text, json or jsonb');
    -- Drops the white space outside strings. Parsing would fail on some valid JSON.
    compact := nullif(regexp_replace(data::text::json::text, E'("(?:[^"\\\\]|\\\\.)*")|[ \t\r\n]+', E'\\1', 'g'), 'null');
    users := ARRAY(SELECT DISTINCT recipient COLLATE "C" FROM unnest(recipients) recipient);
    PERFORM intray.require(cardinality(users) BETWEEN 1 AND 500,
        format('a post needs 1 to 500 distinct recipients, and this one has %s', cardinality(users)));
    PERFORM intray.require(coalesce(ttl_seconds, 0) >= 0, 'ttl_seconds cannot be negative');
    PERFORM intray.post_items(users, ARRAY[1], ARRAY[cardinality(users)], ARRAY[source], ARRAY[dedupe_key],
        ARRAY[coalesce(kind, '')], ARRAY[coalesce(nullif(lower(btrim(severity) COLLATE "C"), ''), 'info')], ARRAY[title],
        ARRAY[coalesce(body, '')], ARRAY[link], ARRAY[compact],
        ARRAY[least(coalesce(ttl_seconds, 0), 1000000000) * 1000000], ARRAY[coalesce(quiet, false)]);
    RETURN cardinality(users);
END $$;

CREATE FUNCTION intray.post_to_holders(
    permission text, title text, cluster_id text DEFAULT NULL, exclude text[] DEFAULT '{}',
    body text DEFAULT NULL, link text DEFAULT NULL, data anycompatible DEFAULT NULL::text,
    dedupe_key text DEFAULT NULL, kind text DEFAULT NULL, severity text DEFAULT NULL,
    ttl_seconds bigint DEFAULT NULL, quiet boolean DEFAULT false
) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    users text[];
BEGIN
    PERFORM intray.calling_source();
    IF (SELECT host_directory FROM intray.setting) THEN
        RAISE feature_not_supported USING MESSAGE = 'the users are in the host''s own directory, which SQL cannot ask',
            HINT = 'Find the holders in your own tables and call intray.post.';
    END IF;
    PERFORM intray.require(permission ~ '^[^\s:*]+:[^\s*]+$', 'permission must be spelled resource:verb, such as invoice:approve');
    users := ARRAY(SELECT * FROM intray.holders(permission, coalesce(cluster_id, '')));
    PERFORM intray.require(cardinality(users) > 0, format('no_holders: no enabled user holds %L', permission));
    users := ARRAY(SELECT unnest(users) EXCEPT SELECT unnest(exclude));
    IF cardinality(users) = 0 THEN
        RETURN 0;
    END IF;
    RETURN intray.post(users, title, body, link, data, dedupe_key, kind, severity, ttl_seconds, quiet);
END $$;

CREATE FUNCTION intray.resolve(dedupe_key text, title text DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM intray.require(length(dedupe_key) BETWEEN 1 AND 200, 'dedupe_key needs 1 to 200 characters');
    RETURN intray.resolve_items(intray.calling_source(), dedupe_key, nullif(title, ''));
EXCEPTION WHEN check_violation THEN
    -- The violation's detail would show the caller a stored item.
    RAISE check_violation USING MESSAGE = 'title needs 1 to 200 characters, not all blank';
END $$;

CREATE FUNCTION intray.withdraw(dedupe_key text) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM intray.require(length(dedupe_key) BETWEEN 1 AND 200, 'dedupe_key needs 1 to 200 characters');
    RETURN intray.withdraw_items(intray.calling_source(), dedupe_key);
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA intray FROM PUBLIC;
-- +goose StatementEnd
