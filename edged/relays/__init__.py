"""One file a relay, registered under the `edged.relays` entry point."""
