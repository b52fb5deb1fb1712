"""Supervises the console's process."""

import logging
import socket
from collections.abc import Callable

from edged.config.console import ConsoleSettings
from edged.config.model import Config, job_for
from edged.daemon.workers.child import Child
from edged.records.errors import Unavailable

SILENCE_S = 60  # It runs at a low priority, and a busy gate may starve it.
LONGEST_RETRY_S = 60

log = logging.getLogger(__name__)


def console_child(
    config: Config, on_fault: Callable[[str | None], None], on_beat: Callable[[], None]
) -> Child:
    """Returns the supervisor of the console's process, which has yet to be run."""

    def noted(fault: str | None) -> None:
        if config.console and not fault:
            log.info("the console is at %s", config.console.url)
        on_fault(fault)

    return Child(
        "edged.console",
        lambda: job_for(config),
        lambda _: on_beat(),
        noted,
        silence_s=SILENCE_S,
        longest_retry_s=LONGEST_RETRY_S,
    )


def check_port_is_free(console: ConsoleSettings) -> None:
    """Raises if the console could not listen, which a reload would otherwise learn too late."""
    try:
        family, *_, address = socket.getaddrinfo(*console.address, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"console: cannot listen on {console.listen}: {error}") from None
