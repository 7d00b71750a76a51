-- What the person did to their agent just before they typed this message.
ALTER TABLE messages ADD COLUMN follows TEXT CHECK (follows IN ('refusal', 'interruption'));
