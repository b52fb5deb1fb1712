"""Hardware and files in, frames out. Knows no people."""
