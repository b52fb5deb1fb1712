"""People, what they enrolled, and what was fitted to it."""

TABLES = """
    CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    INSERT INTO meta VALUES
        ('origin', lower(hex(randomblob(8)))),
        ('epoch', lower(hex(randomblob(4)))),
        ('roster_version', 0),
        ('features_revision', 0);

    -- The surrogate stands for the person in the journal; erasing this row cuts the link.
    CREATE TABLE people (
        id TEXT PRIMARY KEY, surrogate TEXT NOT NULL UNIQUE, record TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE credentials (
        credential TEXT PRIMARY KEY, person TEXT NOT NULL REFERENCES people ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE INDEX credentials_by_person ON credentials (person);
    CREATE TABLE passages (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        zone TEXT NOT NULL,
        direction TEXT,  -- null once reset
        time TEXT NOT NULL,
        serial INTEGER NOT NULL,
        PRIMARY KEY (person, zone)
    ) WITHOUT ROWID;
    CREATE INDEX passages_by_serial ON passages (serial);
    CREATE TABLE samples (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        trait TEXT NOT NULL,
        recording BLOB NOT NULL
    );
    CREATE INDEX samples_by_person ON samples (person, trait);
    -- Kept apart from `features`, so that a gate can gather them before they come into force.
    CREATE TABLE packed_features (digest BLOB NOT NULL UNIQUE, packed BLOB NOT NULL);
    CREATE TABLE features (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        digest BLOB NOT NULL REFERENCES packed_features (digest),
        PRIMARY KEY (person, stamp)
    ) WITHOUT ROWID;
    CREATE INDEX features_by_digest ON features (digest);

    -- See generation.py. Its key goes with any person whose traces its models hold.
    CREATE TABLE generation (record BLOB NOT NULL);
    CREATE TABLE generation_basis (
        person TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE
    ) WITHOUT ROWID;
    CREATE TRIGGER basis_erased AFTER DELETE ON generation_basis BEGIN DELETE FROM generation; END;
"""
