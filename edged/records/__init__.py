"""Defines the plain data that passes between the layers.

A visit is a `sample` of a `trait`, then a `verdict`, a `decision` and a `message`. The roster holds
each `person` and `group`, and an `actor` writes it by a `change`. `packing` says how
features are stored. An operator meets `dates`, `errors`, `progress` and `wording`.
"""
