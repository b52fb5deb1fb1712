"""The config file: each package's settings, composed."""
