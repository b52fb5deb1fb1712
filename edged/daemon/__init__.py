"""Assembles and supervises the threads and child processes of a running gate or hub."""
