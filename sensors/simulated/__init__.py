"""Simulates seeded, synthetic people for the demo, tests and benchmarks."""
