"""Runs an operation in the daemon if there is one, or else in this process.

An operation is a function of a Site and plain data that returns plain data. An argument that is
an iterator travels an item at a time, so a bulk enrolment never has to fit in memory twice.
"""

import getpass
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from edged.config.model import Config
from edged.ipc.link import Link, LinkClosed
from edged.records.actor import acting_as, actor
from edged.records.errors import Unavailable, error_of
from edged.site.site import DaemonRunning, Site, open_database, own_site
from edged.site.state_folder import connect_to_daemon, is_daemon_running

P = ParamSpec("P")
R = TypeVar("R")
Operation = Callable[Concatenate[Site, P], R]


def call(config: Config, operation: Operation[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Returns the operation's result, from the daemon if one is running."""
    while (connection := connect_to_daemon(config.gate.state_dir)) is None:
        with suppress(DaemonRunning), own_site(config) as site, acting_as(_operator()):
            return operation(site, *args, **kwargs)
        time.sleep(0.01)
    with closing(Link(connection)) as link:
        result: R = _ask(link, operation.__name__, args, kwargs)
        return result


def read(config: Config, operation: Operation[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Runs an operation that only reads the store, and always in this process.

    So it takes neither the daemon's GIL nor its lock on the database, and no decision waits.
    """
    if not is_daemon_running(config.gate.state_dir):
        with suppress(DaemonRunning), own_site(config) as site:
            return operation(site, *args, **kwargs)
    with closing(open_database(config, only_reads=True)) as database:
        return operation(Site(config, database), *args, **kwargs)


def _operator() -> str:
    """Returns the console's user, or else whoever typed the command, through sudo or not."""
    try:
        return actor() or os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def _ask(link: Link, name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
    streamed = bool(args) and isinstance(args[0], Iterator)
    # A daemon that refuses half-way stops reading, and its reply says why.
    with suppress(LinkClosed):
        arguments = {"streamed": streamed, "args": args[streamed:], "kwargs": kwargs}
        link.send({"name": name, "by": _operator(), **arguments})
        if streamed:
            for item in args[0]:
                link.send({"item": item})
            link.send({})
    try:
        reply = link.receive()
    except LinkClosed:
        raise Unavailable("the daemon stopped before it answered; check what was done") from None
    if "error" in reply:
        raise error_of(reply.get("kind"), reply["error"])
    return reply["result"]
