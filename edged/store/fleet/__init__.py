"""Holds the tables in which a hub and its gates keep track of each other."""
