"""Holds the commands that set up, run and look after a gate or a hub."""
