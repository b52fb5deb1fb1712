"""Serves the web console, in a process of its own that shows and calls the operations."""
