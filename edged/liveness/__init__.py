"""Refuses a recording or a copy of a sample that is shown in place of a live person."""
