"""Operators' requests that a gate must carry out, such as capturing a sample.

An errand rides on every update until its outcome comes back, and a gate runs each one once.
"""

import secrets
import threading
from typing import Any

from edged.fleet.protocol.messages import RemoteCall, RemoteResult
from edged.records.actor import actor
from edged.records.errors import Unavailable, error_of

PATIENCE_S = 30


class RemoteCalls:
    def __init__(self, wake: threading.Event) -> None:
        self._wake = wake
        self._changed = threading.Condition()
        self._open: dict[str, RemoteCall] = {}  # by gate
        self._unsent: set[str] = set()
        self._results: dict[str, RemoteResult] = {}

    def ask(self, gate: str, name: str, arguments: list[Any]) -> Any:
        errand = RemoteCall(secrets.token_hex(8), name, arguments, actor() or "")
        with self._changed:
            if self._open.setdefault(gate, errand) is not errand:
                raise Unavailable(f"someone else is using gate {gate}; try again shortly")
            self._unsent.add(gate)
            self._wake.set()
            self._changed.wait_for(lambda: gate in self._results, PATIENCE_S)
            del self._open[gate]
            outcome = self._results.pop(gate, None)
        if outcome is None:
            raise Unavailable(f"gate {gate} does not answer; see `edged hub status`")
        if outcome.error:
            raise error_of(outcome.result, f"gate {gate}: {outcome.error}")
        return outcome.result

    def take_unsent(self) -> set[str]:
        with self._changed:
            unsent, self._unsent = self._unsent, set()
        return unsent

    def open_at(self, gate: str) -> RemoteCall | None:
        with self._changed:
            return None if gate in self._results else self._open.get(gate)

    def finish(self, gate: str, outcome: RemoteResult) -> None:
        """Whatever nobody is waiting for is dropped."""
        with self._changed:
            if gate in self._open and self._open[gate].id == outcome.id:
                self._results[gate] = outcome
                self._changed.notify_all()
