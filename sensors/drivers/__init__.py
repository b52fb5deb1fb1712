"""One file a driver, registered under the `edged.sensors` entry point."""
