"""Times a real daemon on this machine, with simulated people, for `edged bench`."""
