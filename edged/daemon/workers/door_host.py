"""Runs the door process, which owns the relay, the inputs and the relock timer.

Whatever the daemon does, it locks when it starts, when the time is up, when it is told to stop and
when the link closes. On a relay fault it exits, and its successor starts by locking.
"""

import sys
import time
from collections import deque
from contextlib import ExitStack, closing, suppress
from typing import Any

from edged.access.door import Door, Grant, Mode
from edged.config.keys import command_key_file
from edged.config.load import RELAYS, open_driver
from edged.config.model import Config
from edged.daemon.workers import messages
from edged.daemon.workers.child import connector, host
from edged.daemon.workers.messages import DoorEvent, DoorState, DoorStatus, WorkerLink
from edged.ipc.link import LinkClosed
from edged.relays.contract import Relay, RelayContext
from edged.relays.wiring import Wiring
from sensors.reader import Prompt

HEARTBEAT_S = 0.25
INPUT_POLL_S = 0.02
MAX_UNSENT = 1000
EXIT_LOCKED = 10  # the exit status by which it vouches that it left the relay off


class DoorHost:
    """Drives the relay from the daemon's orders and the door's inputs."""

    def __init__(self, link: WorkerLink, door: Door, relay: Relay, wiring: Wiring) -> None:
        self._link = link
        self._door = door
        self._relay = relay
        self._wiring = wiring
        self._driven_until_s: float | None = None
        # A frozen daemon stops reading; its messages wait here, so that the timer never has to.
        self._unsent: deque[messages.DoorReport] = deque(maxlen=MAX_UNSENT)
        self._reader_fault: str | None = None
        self._reported: tuple[float, DoorState | None] = (0.0, None)

    def run(self, poll_s: float) -> None:
        self._show(Prompt.READY)
        self._report()
        while True:
            self.take_turn(poll_s)

    def take_turn(self, poll_s: float) -> None:
        wait_s = (self._door.released_until_s or float("inf")) - time.monotonic()
        if self._link.ready(min(max(wait_s, 0), poll_s)):
            self._obey(self._link.receive())
        self._door.tick(time.monotonic())
        self._carry_out()
        self._sense()
        self._carry_out()

    def _obey(self, order: messages.Order | messages.Report) -> None:
        match order:
            case messages.ShowPrompt(prompt):
                self._show(prompt)
            case messages.SetMode(mode, made_s):
                self._door.set_mode(mode, made_s, time.monotonic())
            case Grant() if objection := self._relay.objection(order.card):
                self._unsent.append(DoorEvent("unlock_failed", {**order.cause, "cause": objection}))
            case Grant():
                self._door.grant(order, time.monotonic())

    def _sense(self) -> None:
        polled = self._relay.poll()
        if polled.is_on and self._driven_until_s is None:
            self._relay.lock()  # It came on by itself, as some do when their power returns.
        self._unsent.extend(polled.credentials)
        self._reader_fault = polled.reader_fault
        now_s = time.monotonic()
        self._door.sense(self._wiring.levels(polled.inputs, now_s), now_s)

    def _carry_out(self) -> None:
        """Reports after each call that may be slow, so that two never add up to a silence."""
        try:
            self._drive()
        except OSError:
            for event in self._door.events:
                if event["event"] == "unlocked":
                    event |= {"event": "unlock_failed", "cause": "relay_down"}
            self._send_events()
            raise
        self._report()

    def _show(self, prompt: Prompt) -> None:
        self._relay.show(prompt)
        self._wiring.show(prompt)

    def _drive(self) -> None:
        until_s, grant = self._door.released_until_s, self._door.released_for
        if until_s == self._driven_until_s:
            return
        if until_s is None:
            self._relay.lock()
            self._door.relay_is_off(time.monotonic())
        elif (seconds := until_s - time.monotonic()) > 0:
            self._relay.unlock(seconds, grant.card if grant else None)
        self._driven_until_s = until_s

    def _report(self) -> None:
        """Reports the door's state. It follows `_drive`, so "unlocked" is never said too soon."""
        door = self._door
        self._send_events()
        state = DoorState(
            state="locked" if door.released_until_s is None else "unlocked",
            mode=str(door.mode),
            open=door.is_open,
            alarms=sorted(door.alarms),
        )
        reported_s, reported = self._reported
        if state != reported or (not self._unsent and time.monotonic() - reported_s >= HEARTBEAT_S):
            self._unsent.append(DoorStatus(state, self._relay.has_reader(), self._reader_fault))
            self._reported = time.monotonic(), state
            self._send_events()

    def _send_events(self) -> None:
        self._unsent.extend(DoorEvent(each.pop("event"), each) for each in self._door.events)
        self._door.events.clear()
        while self._unsent and self._link.offer(self._unsent[0]):
            self._unsent.popleft()


def open_relay(config: Config) -> Relay:
    table = config.door
    assert table is not None
    driver, settings = open_driver(config, RELAYS, table)
    context = RelayContext(
        connector(config), command_key_file(config), table.board_inputs, table.gpio_chip
    )
    relay: Relay = driver(settings, context)
    return relay


def serve(link: WorkerLink, config: Config, job: dict[str, Any]) -> None:
    """Runs the door, and locks it on the way in and on every way out."""
    table = config.door
    assert table is not None
    with ExitStack() as stack:
        relay = stack.enter_context(closing(open_relay(config)))
        relay.lock()
        wiring = stack.enter_context(closing(Wiring(table)))
        needs_polling = table.inputs or relay.is_chatty or table.kind == "turnstile"
        door = Door(table, Mode(job["mode"]), relay.transit_s)
        try:
            DoorHost(link, door, relay, wiring).run(INPUT_POLL_S if needs_polling else HEARTBEAT_S)
        except (LinkClosed, SystemExit):
            relay.lock()
            sys.exit(EXIT_LOCKED)
        except Exception:
            with suppress(OSError):  # A second fault must not hide the first.
                relay.lock()
            raise


if __name__ == "__main__":
    host(serve)
