"""Depth cameras and body trackers: people are told apart by where they stand."""
