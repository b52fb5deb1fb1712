"""Holds the checks of `edged doctor`."""
