"""Holds the commands that try edged out and touch no real gate."""
