"""The control socket, over which commands and the console have a daemon run operations."""
