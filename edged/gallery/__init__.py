"""Keeps the gallery cache, which follows the roster and is refitted in the background."""
