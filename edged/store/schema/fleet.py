"""The roster's history, and what hubs and gates keep about each other."""

TABLES = """
    -- Where the roster is written: see ledger.py.
    CREATE TABLE versions (
        version INTEGER PRIMARY KEY,
        mark TEXT NOT NULL,
        time TEXT NOT NULL,
        operator TEXT NOT NULL,
        groups BLOB,
        holidays BLOB
    );
    CREATE INDEX rule_changes ON versions (version) WHERE coalesce(groups, holidays) NOT NULL;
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
    CREATE TABLE gates (
        name TEXT PRIMARY KEY, key_id TEXT NOT NULL UNIQUE, record TEXT NOT NULL, config TEXT
    ) WITHOUT ROWID;
    CREATE INDEX gates_by_zone ON gates (record ->> '$.state.zone');
    CREATE TABLE retired_keys (key_id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE collected (
        gate TEXT, epoch TEXT, position INTEGER NOT NULL, hash BLOB NOT NULL,
        PRIMARY KEY (gate, epoch)
    ) WITHOUT ROWID;
    CREATE TABLE collected_entries (
        position INTEGER PRIMARY KEY REFERENCES journal ON DELETE CASCADE, digest BLOB NOT NULL
    );
    CREATE INDEX collected_by_digest ON collected_entries (digest);

    -- See deposits.py.
    CREATE TABLE deposits (key TEXT NOT NULL UNIQUE, sealed BLOB NOT NULL);
    CREATE TABLE recovered (key TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE undone_versions (mark TEXT PRIMARY KEY) WITHOUT ROWID;

    -- At a gate in a fleet: see staging.py. Features are fetched in the order of their entries, so
    -- each batch rewrites a few neighbouring pages instead of one page for every row.
    CREATE TABLE staged (
        serial INTEGER PRIMARY KEY,
        surrogate TEXT NOT NULL UNIQUE,
        standing TEXT NOT NULL,
        record TEXT
    );
    CREATE TABLE staged_features (
        serial INTEGER NOT NULL REFERENCES staged ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        digest BLOB NOT NULL,
        is_missing INTEGER NOT NULL,
        PRIMARY KEY (serial, stamp)
    ) WITHOUT ROWID;
    CREATE INDEX staged_by_digest ON staged_features (digest);
    CREATE INDEX still_missing ON staged_features (serial) WHERE is_missing;
    CREATE TABLE withdrawn (
        surrogate TEXT PRIMARY KEY, standing TEXT NOT NULL, proof BLOB NOT NULL
    ) WITHOUT ROWID;
"""
