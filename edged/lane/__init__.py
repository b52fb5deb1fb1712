"""From sensors' frames to visits. No I/O and no clock: time is an argument."""
