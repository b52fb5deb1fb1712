"""Carries messages between the processes of one machine."""
