-- Record. The files that a chat was read from, each with the span of its messages.
CREATE TABLE chat_files (
    chat_id INTEGER NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    started INTEGER,
    ended INTEGER,
    PRIMARY KEY (chat_id, path)
) WITHOUT ROWID;
INSERT INTO chat_files SELECT id, origin, NULL, NULL FROM chats WHERE origin NOT NULL;

-- Record. The files of the Relics in a protected home, which would otherwise lie beside it in the clear.
CREATE TABLE relic_files (
    folder TEXT NOT NULL,  -- its name under relics/
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (folder, name)
);

-- From here on `path` is a hash, since a file's name may hold what was forgotten.
DELETE FROM read_parts;
DELETE FROM read_files;
