-- Derived. What the encoder found in one sentence of a message: offsets and chances, and no words.
CREATE TABLE annotations (
    message_id INTEGER NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    checksum INTEGER NOT NULL,  -- of the sentence with its context, and the model's version
    found TEXT NOT NULL,  -- JSON
    PRIMARY KEY (message_id, checksum)
) WITHOUT ROWID;

CREATE TRIGGER annotations_on_update AFTER UPDATE OF text ON messages BEGIN
    DELETE FROM annotations WHERE message_id = old.id;
END;
