"""Speaks OSDP through LibOSDP to readers, outputs and panels, always on the secure channel."""
