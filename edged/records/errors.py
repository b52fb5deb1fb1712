"""Errors whose message is meant for the operator."""


def one_line(text: str) -> str:
    """A file's name or content cannot forge a line of a log, or steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.splitlines()))


class BadInput(Exception):
    """The operator can fix this. The message is one line that names the cause."""

    def __str__(self) -> str:
        return one_line(super().__str__())


class Unusable(BadInput):
    """A sample shows no usable trait. The message says what is wrong and what to change."""


class NotLive(Unusable):
    """A sample shows a likeness of a person."""


class StoreFailed(BadInput):
    """The database cannot be read or written."""
