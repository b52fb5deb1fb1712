"""Holds the commands about people: their samples, rights and groups."""
