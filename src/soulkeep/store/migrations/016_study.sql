-- Record. The owner's messages that a study has weighed. It holds none of their words.
CREATE TABLE studied (
    message_id INTEGER PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE,
    packet INTEGER,  -- null if it was passed over
    answered INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX studied_by_packet ON studied (packet);

DELETE FROM progress WHERE step = 'deep';
