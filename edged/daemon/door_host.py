"""The door process. It owns the relay and the relock timer, whatever the daemon is doing.

It locks when it starts, when the time is up, when it is told to stop and when the daemon's end of
the link closes. On a relay fault it exits, and its successor starts by locking.
"""

import signal
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from edged.access.door import Door
from edged.relays.contract import Relay
from sensors.link import Link, LinkClosed
from sensors.plugins import RELAYS, load_driver

HEARTBEAT_S = 0.25


def serve(link: Link) -> None:
    job = link.receive()
    driver = load_driver(RELAYS, job["driver"])
    settings = driver.settings.model_validate(job["keys"], context={"folder": Path(job["folder"])})
    try:
        with closing(driver(settings)) as relay:
            door = Door(job["unlock_seconds"])
            try:
                relay.lock()
                _keep(door, relay, link)
            finally:
                relay.lock()
    except OSError as error:
        link.send({"lost": str(error)})


def _keep(door: Door, relay: Relay, link: Link) -> None:
    while True:
        # A frozen daemon stops reading; reports are then dropped, so that the timer never waits.
        link.offer({"state": "locked" if door.relock_s is None else "unlocked"})
        wait_s = HEARTBEAT_S if door.relock_s is None else door.relock_s - time.monotonic()
        if link.ready(min(max(wait_s, 0), HEARTBEAT_S)):
            grant = link.receive()
            if door.grant(grant["made_s"], time.monotonic()):
                relay.unlock(door.unlock_seconds)
            else:
                link.offer({"expired": grant["seq"]})
        if door.is_due_to_lock(time.monotonic()):
            relay.lock()
            door.lock()
        relay.check()


if __name__ == "__main__":
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit())
    with suppress(LinkClosed):
        serve(Link.to_parent())
