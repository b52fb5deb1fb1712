"""Turns sensors' frames into one result for each person who comes to the door.

In a sensor's process, a `Watcher` reduces each live frame to a `Sighting`. In the gate's, a `Feed`
doubts stalled or frozen streams, `Occupancy` assigns samples to a `Passage`, and `Lane` decides
it. Nothing here does I/O or reads a clock: time is an argument.
"""
