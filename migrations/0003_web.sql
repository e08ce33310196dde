-- Browsers that have signed in. The key is the cookie's HMAC under the token, so neither this
-- table nor a backup signs anyone in, and a new token ends every session.
CREATE TABLE web_sessions (
    key        bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

-- A plan changes with no transition, and an open page shows it as it does.
CREATE FUNCTION announce_plan() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('magshelf_plans', NEW.download_id::text);
    RETURN NULL;
END $$;
CREATE TRIGGER announce_plan AFTER UPDATE OF plan, preview ON plans
    FOR EACH ROW EXECUTE FUNCTION announce_plan();
