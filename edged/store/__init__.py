"""The encrypted database: roster, journal and what was learnt from the roster."""
