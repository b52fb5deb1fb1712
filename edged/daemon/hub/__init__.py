"""Holds the threads of a running hub."""
