"""Lets commands and the console have a daemon run operations, over its control socket."""
