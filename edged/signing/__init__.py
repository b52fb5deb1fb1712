"""Holds keys, and the signed messages that a broker can carry but not forge."""
