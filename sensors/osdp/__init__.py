"""OSDP through LibOSDP, for readers, outputs and panels. Always on the secure channel."""
