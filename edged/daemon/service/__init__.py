"""What a gate and a hub share as services: starting, reloading, threads, logs and systemd."""
