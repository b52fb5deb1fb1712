"""Turns what hardware and files deliver into frames, and knows no people.

A driver implements `contract.Sensor`, with the types in the modules beside it. `drivers` holds
edged's own, which are built from `feeds`, `formats` and `osdp`.
"""
