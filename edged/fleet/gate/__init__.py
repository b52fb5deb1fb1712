"""The gate's side of the roster sync."""
