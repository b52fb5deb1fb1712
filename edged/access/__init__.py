"""Decides who may enter and what the door does. It does no I/O, and time is an argument."""
