"""Runs a real gate with an embedded broker, simulated people and a simulated relay."""
