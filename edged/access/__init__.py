"""Who may enter, and what the door does. No I/O and no clock: time is an argument."""
