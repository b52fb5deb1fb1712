"""Defines the plain data that passes between the layers."""
