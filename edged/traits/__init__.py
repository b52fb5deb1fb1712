"""Holds a package for each trait, whose `SPEC` lists its methods, and what the traits share."""
