"""The web console: a process of its own that shows and calls the operations."""
