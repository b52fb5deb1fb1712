"""Watches cameras and mats, where people are told from the background of the picture."""
