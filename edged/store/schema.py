"""The database's layout. Step n takes version n to n + 1; a released step never changes."""

_DROP_UNUSED_FEATURES = """
    BEGIN
        DELETE FROM packed_features WHERE digest = old.digest
            AND NOT EXISTS (SELECT 1 FROM features WHERE digest = old.digest)
            AND NOT EXISTS (SELECT 1 FROM staged_features WHERE digest = old.digest);
    END
"""

MIGRATIONS = [
    f"""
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
    CREATE TABLE generation (fitted_to TEXT PRIMARY KEY, learnt BLOB NOT NULL);

    CREATE TABLE journal (
        position INTEGER PRIMARY KEY, topic TEXT NOT NULL, message TEXT NOT NULL, hash BLOB NOT NULL
    );

    -- Where the roster is written: see ledger.py.
    CREATE TABLE versions (
        version INTEGER PRIMARY KEY,
        mark TEXT NOT NULL,
        time TEXT NOT NULL,
        operator TEXT NOT NULL,
        groups BLOB,
        holidays BLOB
    );
    CREATE TABLE touches (
        serial INTEGER PRIMARY KEY, surrogate TEXT NOT NULL UNIQUE, standing TEXT NOT NULL
    );
    CREATE INDEX withdrawals ON touches (serial) WHERE standing != 'active';
    CREATE TABLE grants (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        version INTEGER NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (person, version)
    ) WITHOUT ROWID;

    -- At a hub: see gates.py.
    CREATE TABLE gates (name TEXT PRIMARY KEY, record TEXT NOT NULL, config TEXT) WITHOUT ROWID;
    CREATE INDEX gates_by_zone ON gates (record ->> '$.state.zone');
    CREATE TABLE retired_keys (key_id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE collected (
        gate TEXT, epoch TEXT, position INTEGER NOT NULL, hash BLOB NOT NULL,
        PRIMARY KEY (gate, epoch)
    ) WITHOUT ROWID;

    -- At a gate in a fleet: see staging.py.
    CREATE TABLE staged (
        surrogate TEXT PRIMARY KEY, standing TEXT NOT NULL, record TEXT
    ) WITHOUT ROWID;
    CREATE TABLE staged_features (
        surrogate TEXT NOT NULL REFERENCES staged ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        digest BLOB NOT NULL,
        is_missing INTEGER NOT NULL,
        PRIMARY KEY (surrogate, stamp)
    ) WITHOUT ROWID;
    CREATE INDEX staged_by_digest ON staged_features (digest);
    CREATE INDEX still_missing ON staged_features (surrogate) WHERE is_missing;
    CREATE TABLE withdrawn (
        surrogate TEXT PRIMARY KEY, standing TEXT NOT NULL, proof BLOB NOT NULL
    ) WITHOUT ROWID;

    CREATE TRIGGER features_dropped AFTER DELETE ON features {_DROP_UNUSED_FEATURES};
    CREATE TRIGGER staged_dropped AFTER DELETE ON staged_features {_DROP_UNUSED_FEATURES};
    """,
]
