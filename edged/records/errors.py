"""Errors whose message is meant for the operator."""

from sensors.errors import OneLine


class BadInput(OneLine):
    """The operator can fix this. The message is one line that names the cause."""


class Unusable(BadInput):
    """A sample shows no usable trait. The message says what is wrong and what to change."""


class NotLive(Unusable):
    """A sample shows a likeness of a person."""


class StoreFailed(BadInput):
    """The database cannot be read or written."""
