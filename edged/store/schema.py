"""The database's layout. Step n takes version n to n + 1; a released step never changes."""

MIGRATIONS = [
    """
    CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    INSERT INTO meta VALUES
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
        direction TEXT NOT NULL,
        time TEXT NOT NULL,
        PRIMARY KEY (person, zone)
    ) WITHOUT ROWID;
    CREATE TABLE samples (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        trait TEXT NOT NULL,
        recording BLOB NOT NULL
    );
    CREATE INDEX samples_by_person ON samples (person, trait);
    CREATE TABLE features (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        packed BLOB NOT NULL,
        PRIMARY KEY (person, stamp)
    );
    CREATE TABLE generation (fitted_to TEXT PRIMARY KEY, learnt BLOB NOT NULL);

    CREATE TABLE journal (
        position INTEGER PRIMARY KEY, topic TEXT NOT NULL, message TEXT NOT NULL, hash BLOB NOT NULL
    );
    """,
]
