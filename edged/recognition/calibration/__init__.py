"""Calibration turns a method's raw scores into z-scores."""
