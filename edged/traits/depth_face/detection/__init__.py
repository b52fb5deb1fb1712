"""Finds a depth face: `frame`, `heads`, `surface` and `pose`, as `face` runs them."""
