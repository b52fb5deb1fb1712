"""Holds what a gate and a hub share as services: starting, reloading, threads and systemd."""
