"""Messages between the processes of one machine."""
