"""Wiring and supervision of the running gate."""
