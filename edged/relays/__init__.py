"""The relay drivers. Each is one file, registered under the `edged.relays` entry point."""
