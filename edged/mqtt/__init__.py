"""Holds everything that talks to the broker."""
