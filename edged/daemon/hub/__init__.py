"""The threads of a running hub."""
