"""From what card readers and keypads send to cards and PINs. No I/O, no clock."""
