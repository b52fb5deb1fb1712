"""Holds the ways to compare features that several methods share."""
