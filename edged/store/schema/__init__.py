"""The database's layout. Step n takes version n to n + 1; a released step never changes."""

from edged.store.schema import fleet, journal, roster

_DROP_UNUSED_FEATURES = """
    BEGIN
        DELETE FROM packed_features WHERE digest = old.digest
            AND NOT EXISTS (SELECT 1 FROM features WHERE digest = old.digest)
            AND NOT EXISTS (SELECT 1 FROM staged_features WHERE digest = old.digest);
    END
"""

MIGRATIONS = [
    f"""
    {roster.TABLES} {journal.TABLES} {fleet.TABLES}
    CREATE TRIGGER features_dropped AFTER DELETE ON features {_DROP_UNUSED_FEATURES};
    CREATE TRIGGER staged_dropped AFTER DELETE ON staged_features {_DROP_UNUSED_FEATURES};
    """,
    """
    -- See gates.py. Format 1 kept too little of a removed gate to wipe it.
    CREATE TABLE removed_gates (
        name TEXT NOT NULL, key_id TEXT UNIQUE, record TEXT, is_wiped INTEGER NOT NULL
    );
    CREATE INDEX removed_gates_by_name ON removed_gates (name);
    INSERT INTO removed_gates
        SELECT substr(name, 14), NULL, NULL, 0 FROM meta WHERE name GLOB 'removed_gate *';

    -- See seen_samples.py.
    CREATE TABLE seen_samples (serial INTEGER PRIMARY KEY, digest INTEGER NOT NULL);
    INSERT INTO meta VALUES ('seen_samples_key', randomblob(32));
    """,
]
