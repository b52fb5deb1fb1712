"""Decodes what card readers and keypads send into cards and PINs, without I/O or a clock."""
