"""Holds the gate's side of the roster sync."""
