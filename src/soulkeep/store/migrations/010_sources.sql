-- What `soul sources` shows and the person corrects, for each chat.
ALTER TABLE chats ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE chats ADD COLUMN personal INTEGER NOT NULL DEFAULT 0;  -- it was not had with an agent
ALTER TABLE chats ADD COLUMN shared INTEGER;  -- the person's choice; without one, only a personal chat is private
ALTER TABLE chats ADD COLUMN me TEXT;  -- JSON: the owner's names or sender ids here; null if nobody has said
ALTER TABLE chats ADD COLUMN date_order TEXT;  -- 'dmy' or 'mdy', where the file left that open

UPDATE chats SET title = coalesce((
    SELECT iif(name GLOB '* [0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:[0-9][0-9]',
               substr(name, 1, length(name) - 17), name)
    FROM conversations WHERE chat_id = chats.id ORDER BY id LIMIT 1
), '');

UPDATE chats SET personal = source = 'text' OR (
    SELECT count(DISTINCT speaker) > 1 OR (chats.kind != 'agent' AND coalesce(max(speaker != 'user'), 0))
    FROM conversations c CROSS JOIN messages ON conversation_id = c.id
    WHERE chat_id = chats.id AND speaker != 'assistant'
) WHERE source NOT IN ('openclaw', 'claude-code', 'codex', 'hermes');

UPDATE chats SET me = nullif((
    SELECT json_group_array(DISTINCT coalesce(sender_id, speaker))
    FROM conversations c CROSS JOIN messages ON conversation_id = c.id WHERE chat_id = chats.id AND mine
), '[]') WHERE personal;

-- One remembered order served every file, so it may have dated any chat whose days could all be months.
UPDATE chats SET date_order = (SELECT value ->> '$' FROM settings WHERE name = 'date_order')
WHERE source IN ('whatsapp', 'line', 'wechat-csv', 'csv', 'plain', 'transcript', 'text') AND (
    SELECT max(substr(day, 9)) <= '12'
    FROM conversations c CROSS JOIN messages ON conversation_id = c.id WHERE chat_id = chats.id
);
DELETE FROM settings WHERE name = 'date_order';

-- The remembered names now mark the owner unasked only in an agent's own history.
INSERT INTO settings SELECT 'owner_in_hosts', value FROM settings WHERE name = 'owner_names';
