"""The hub's side of the roster sync."""
