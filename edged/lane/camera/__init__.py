"""Cameras: people are told from the background of the picture."""
