"""Defines the kinds of error whose message is meant for the operator."""

from sensors.errors import OUT_OF_MEMORY as OUT_OF_MEMORY
from sensors.errors import OneLine
from sensors.errors import is_out_of_memory as is_out_of_memory


class OperatorError(OneLine):
    """Something was not done. The message is one line that names the cause and the remedy."""

    @property
    def kind(self) -> str:
        """Returns the name from which `error_of` rebuilds this error in another process."""
        return next(each.__name__ for each in type(self).__mro__ if each in _KINDS.values())


class BadInput(OperatorError):
    """What was typed, configured or offered is wrong, and would be refused again."""


class NeedsForce(BadInput):
    """A check refused an enrolment, and the operator may overrule it."""


class Unusable(BadInput):
    """A sample shows no usable trait. The message says what is wrong and what to change."""


class NotLive(Unusable):
    """A sample shows a likeness of a person."""


class Unavailable(OperatorError):
    """A daemon, gate or sensor is stopped, silent or busy, so the same request may work later."""


class StoreFailed(OperatorError):
    """The database cannot be read or written."""


_KINDS = {
    each.__name__: each
    for each in (OperatorError, BadInput, NeedsForce, Unusable, Unavailable, StoreFailed)
}


def error_of(kind: object, text: str) -> OperatorError:
    """Returns the error that another process reported. An older edged names no kind."""
    return _KINDS.get(str(kind), OperatorError)(text)
