"""Holds the child processes that own the devices, and their supervision."""
