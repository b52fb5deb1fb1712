"""A hub and its gates: one roster, kept the same everywhere over an untrusted broker."""
