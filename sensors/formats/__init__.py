"""Readers for the files that sensors and their tools write."""
