-- Record, unless it is only proposed from the history. Standing orders, lessons and patterns are all rules.
CREATE TABLE rules (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    project TEXT,  -- its folder; null if it holds everywhere
    -- 'held': an instruction file already says it
    status TEXT NOT NULL CHECK (status IN ('proposed', 'active', 'rejected', 'retired', 'held')),
    origin TEXT NOT NULL CHECK (origin IN ('history', 'study', 'person', 'agent')),
    stance TEXT,  -- for one of the subjects that are known by name, such as 'no_emoji'
    score REAL NOT NULL DEFAULT 0,  -- how well it is supported
    checks TEXT,  -- JSON: what the person approved to enforce it
    file TEXT,  -- the instruction file that holds it
    pattern TEXT,  -- JSON: soul-archive's fields, once the agent has rated it or it was adopted
    made TEXT NOT NULL,
    decided TEXT,
    last_message INTEGER NOT NULL DEFAULT 0  -- the newest that had been learned when it was decided
);

-- Record. Each rule's history.
CREATE TABLE rule_events (
    rule TEXT NOT NULL REFERENCES rules (id) ON DELETE CASCADE,
    time TEXT NOT NULL,
    event TEXT NOT NULL,
    text TEXT  -- its wording then
);
CREATE INDEX events_by_rule ON rule_events (rule);

INSERT INTO rules (id, text, project, status, origin, stance, file, made, decided, last_message)
SELECT 'u' || substr(id, 2), ltrim(coalesce(written, proposed), '-*+ '),
       iif(substr(replace(file, '\', '/'), -10) IN ('/CLAUDE.md', '/AGENTS.md')
               AND replace(file, '\', '/') NOT GLOB '*/.claude/CLAUDE.md'
               AND replace(file, '\', '/') NOT GLOB '*/.codex/AGENTS.md',
           substr(file, 1, length(file) - 10), NULL),
       iif(status = 'accepted', 'active', 'rejected'), iif(kind = 'rule', 'study', 'history'),
       iif(kind = 'order' AND subject NOT GLOB '~*', subject, NULL), iif(status = 'accepted', file, NULL), made, decided,
       (SELECT coalesce(max(message_id), 0) FROM evidence WHERE item = proposals.id)
FROM proposals WHERE kind IN ('order', 'rule') AND status != 'open';
INSERT OR IGNORE INTO evidence
SELECT 'u' || substr(item, 2), message_id FROM evidence WHERE 'u' || substr(item, 2) IN (SELECT id FROM rules) AND item GLOB 'p*';
DELETE FROM evidence WHERE item IN (SELECT id FROM proposals WHERE kind IN ('order', 'rule') AND status = 'open');
DELETE FROM proposals WHERE kind IN ('order', 'rule') AND status = 'open';
UPDATE proposals SET subject = 'u' || substr(id, 2), kind = 'order' WHERE kind IN ('order', 'rule');

-- A pattern that was detected is found again, as a rule. The others are the agent's own.
INSERT OR IGNORE INTO rules (id, text, status, origin, pattern, made)
SELECT id, coalesce(record ->> 'pattern', ''), 'proposed', 'agent', record, coalesce(record ->> 'created', '')
FROM agent_patterns WHERE NOT detected;
DELETE FROM evidence WHERE item IN (SELECT id FROM agent_patterns WHERE detected);
DROP TABLE agent_patterns;

INSERT INTO rule_events SELECT id, decided, iif(status = 'active', 'accepted', status), text FROM rules WHERE decided NOT NULL;
