"""Runs a protocol through the gate's own recognition path and measures it."""
