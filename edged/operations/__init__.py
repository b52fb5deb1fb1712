"""Holds each operator action, once. The daemon runs them, or else the command line does."""
