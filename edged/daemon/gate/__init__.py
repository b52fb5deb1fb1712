"""Holds the threads of a running gate, from the sensors' processes to the door's."""
