"""The hash-chained journal."""

TABLES = """
    CREATE TABLE journal (
        position INTEGER PRIMARY KEY, topic TEXT NOT NULL, message TEXT NOT NULL, hash BLOB NOT NULL
    );
"""
