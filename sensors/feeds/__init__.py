"""Gets the newest frame of a stream in time, for the drivers of live sensors."""
