"""Defines the messages and keys that both sides of the roster sync use."""
