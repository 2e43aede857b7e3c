CREATE TABLE ticket (
    id       integer PRIMARY KEY,
    subject  text NOT NULL,
    assignee text,
    closed   boolean NOT NULL DEFAULT false
);
GRANT SELECT, INSERT, UPDATE ON ticket TO helpdesk_app;

CREATE FUNCTION tell_assignee() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    key text := 'ticket:' || NEW.id;
BEGIN
    IF NEW.closed THEN
        PERFORM intray.resolve(key, format('Ticket %s was closed', NEW.id));
    ELSIF NEW.assignee IS DISTINCT FROM OLD.assignee THEN
        PERFORM intray.withdraw(key); -- from whoever had it before
        IF NEW.assignee IS NOT NULL THEN
            -- intray cuts nothing to fit, and a body that is too long would fail the statement.
            PERFORM intray.post(ARRAY[NEW.assignee], format('Ticket %s is yours', NEW.id),
                body => left(NEW.subject, 2000), link => '/tickets/' || NEW.id, dedupe_key => key);
        END IF;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER tell_assignee AFTER INSERT OR UPDATE OF assignee, closed ON ticket
FOR EACH ROW EXECUTE FUNCTION tell_assignee();
