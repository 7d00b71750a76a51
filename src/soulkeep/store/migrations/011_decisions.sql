-- From here on `claims` is derived, from findings and decisions.

-- One reading of some messages, or one adopted value. Derived if stated or inferred; else a record.
CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    dimension TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    claim TEXT NOT NULL,  -- the id of the claim that it supports
    confidence REAL NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('stated', 'inferred', 'model', 'imported')),
    tense TEXT NOT NULL CHECK (tense IN ('now', 'changed', 'past')),
    day TEXT NOT NULL,  -- '' if unknown
    detail TEXT NOT NULL,  -- JSON
    sensitive TEXT,
    messages TEXT NOT NULL,  -- JSON: their ids
    UNIQUE (subject, key, value, origin, tense, day, messages)
);
CREATE INDEX findings_by_claim ON findings (claim);

-- Derived. `findings.messages` again, so that a finding goes with any message that it was read from.
CREATE TABLE finding_messages (
    message_id INTEGER NOT NULL,
    finding INTEGER NOT NULL REFERENCES findings (id) ON DELETE CASCADE,
    PRIMARY KEY (message_id, finding)
) WITHOUT ROWID;
CREATE INDEX messages_by_finding ON finding_messages (finding);

CREATE TRIGGER findings_on_delete BEFORE DELETE ON messages BEGIN
    DELETE FROM findings WHERE id IN (SELECT finding FROM finding_messages WHERE message_id = old.id);
END;

-- Record. What the person said about a claim, with the claim as it then stood. The latest one holds.
CREATE TABLE decisions (
    id TEXT PRIMARY KEY,
    turn INTEGER NOT NULL,
    subject TEXT NOT NULL,
    dimension TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,  -- '' once its messages are erased; `claim` then keeps it in force
    claim TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('active', 'conflict', 'past', 'rejected')),
    origin TEXT NOT NULL,
    confidence REAL NOT NULL,
    detail TEXT NOT NULL,  -- JSON
    sensitive TEXT,
    since TEXT,
    until TEXT,
    day TEXT,  -- when it was said to hold; nothing older overrules it. Null for a rewording
    last_message INTEGER NOT NULL,  -- the newest that had been learned
    evidence TEXT NOT NULL,  -- JSON: the messages' fingerprints, in hex
    apart TEXT NOT NULL,  -- JSON: the ids of other claims from those messages, which it is not about
    undone INTEGER NOT NULL DEFAULT 0
);

INSERT OR IGNORE INTO findings
SELECT NULL, subject, dimension, key, value, claims.id, confidence, origin,
       iif(status = 'past' AND NOT decided, 'past', detail ->> 'changed', 'changed', 'now'),
       coalesce(iif(key = 'episodes', since, day), ''), detail, sensitive, json_array(message_id)
FROM claims CROSS JOIN evidence ON item = claims.id CROSS JOIN messages ON messages.id = message_id
WHERE origin IN ('stated', 'inferred', 'model');

-- A claim that was adopted and then said again shows it only by its file.
INSERT OR IGNORE INTO findings
SELECT NULL, subject, dimension, key, value, id, confidence, iif(detail ->> 'file' NOT NULL, 'imported', origin),
       iif(status = 'past' AND NOT decided, 'past', 'now'), coalesce(since, ''), detail, sensitive, '[]'
FROM claims
WHERE origin = 'imported' OR detail ->> 'file' NOT NULL OR (origin = 'inferred' AND dimension = 'voice');

INSERT INTO finding_messages SELECT messages ->> 0, id FROM findings WHERE messages != '[]';

-- "Both are true" marked only the second of the two.
UPDATE claims SET decided = 1
WHERE status = 'active' AND (subject, key) IN (SELECT subject, key FROM claims WHERE decided AND status = 'active')
  AND key IN ('name', 'age', 'birth_year', 'birthday', 'gender', 'location', 'hometown', 'occupation', 'company',
              'marital_status', 'mbti', 'decision_style');

INSERT INTO decisions
SELECT 'format-8-' || id, 0, subject, dimension, key, iif(value = '…', '', value), id,
       iif(status = 'pending', 'active', status), origin, confidence, detail, sensitive, since, until,
       substr(updated, 1, 10), (SELECT coalesce(max(id), 0) FROM messages),
       (SELECT json_group_array(hex(fingerprint)) FROM evidence JOIN messages m ON m.id = message_id
        WHERE item = claims.id),
       (SELECT json_group_array(DISTINCT other.item) FROM evidence own JOIN evidence other USING (message_id)
        JOIN claims sibling ON sibling.id = other.item WHERE own.item = claims.id AND other.item != claims.id),
       0
FROM claims WHERE decided;

-- The settings that each day was scored under, as JSON, so that scoring it again changes only what is new.
ALTER TABLE rate_days ADD COLUMN rules TEXT;

-- Record. The counts of each day's forgotten and expired messages, which the sync rate keeps.
CREATE TABLE rate_erased (
    day TEXT PRIMARY KEY,
    messages INTEGER NOT NULL,
    positive INTEGER NOT NULL,
    negative INTEGER NOT NULL,
    pure INTEGER NOT NULL,
    confided INTEGER NOT NULL,
    thanks INTEGER NOT NULL
) WITHOUT ROWID;
