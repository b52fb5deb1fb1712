"""The checks of `edged doctor`."""
