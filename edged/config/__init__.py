"""Reads the config file, whose tables are the settings of each package."""
