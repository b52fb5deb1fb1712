"""`edged bench`: times a real daemon on this machine, with simulated people."""
