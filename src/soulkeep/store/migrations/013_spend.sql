-- Record. The tokens used each day: by a command, by an unattended run, or by the person's agent in a study.
CREATE TABLE spend (
    day TEXT PRIMARY KEY,
    asked INTEGER NOT NULL DEFAULT 0,
    background INTEGER NOT NULL DEFAULT 0,
    study INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
