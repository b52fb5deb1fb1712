"""Holds the hub's side of the roster sync."""
