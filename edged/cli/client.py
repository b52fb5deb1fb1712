"""After a change at a hub: which gates it has not reached."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edged.config.model import Config
    from edged.operations.fleet import Confirmation


def print_confirmation(config: "Config", of: "Confirmation") -> list[str]:
    """Returns the gates that have not confirmed."""
    if config.hub is None:
        return []
    from edged.control.client import call
    from edged.operations.fleet import unconfirmed_gates

    if waiting := call(config, unconfirmed_gates, of):
        print(f"Not yet confirmed by: {', '.join(waiting)}. See `edged hub status`.")
    else:
        print("Every gate has confirmed.")
    return waiting
