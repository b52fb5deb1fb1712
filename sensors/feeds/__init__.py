"""What the drivers of live sensors share: getting the newest of a stream, in time."""
