"""Reads the files and messages that sensors and their tools write."""
