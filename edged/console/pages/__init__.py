"""Holds one file for each page of the console."""
