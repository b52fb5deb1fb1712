"""Holds one file for each driver, which is registered under the `edged.relays` entry point."""
