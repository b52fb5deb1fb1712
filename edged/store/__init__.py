"""Keeps the roster, the journal and what was learnt from the roster in an encrypted database."""
