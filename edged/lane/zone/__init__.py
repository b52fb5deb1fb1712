"""Watches depth cameras and body trackers, where people are told apart by where they stand."""
