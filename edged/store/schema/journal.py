"""The hash-chained journal."""

TABLES = """
    -- `start_byte` and `clock_s` only ever rise, and say how much and how long is being kept.
    CREATE TABLE journal (
        position INTEGER PRIMARY KEY,
        topic TEXT NOT NULL,
        message TEXT NOT NULL,
        hash BLOB NOT NULL,
        start_byte INTEGER NOT NULL,
        clock_s INTEGER NOT NULL
    );
    -- One row, so that an entry costs the disk two pages: see Head in journal.py.
    CREATE TABLE journal_head (
        position, hash, end_byte, clock_s, wall_s, decision_seq, event_seq, published, gap_record
    );
    INSERT INTO journal_head VALUES (0, x'', 0, 0, 0, 0, 0, 0, 0);
"""
