"""Decides which door commands are honoured.

A command must be signed by a trusted key, name this gate, and answer a challenge that this
process issued in the last few seconds. Challenges live in memory only, so nothing captured
before a restart can be used after it, and no wall clock is involved.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from edged.signing.command import CHALLENGE_LIFE_MS, Command
from edged.signing.keys import is_signed_by

MAX_COMMAND_BYTES = 1024


@dataclass(frozen=True)
class CheckedCommand:
    """Holds a command as it was read, why it is refused if it is, and who signed it."""

    command: Command | None
    refusal: str | None = None
    signer: str | None = None


class CommandCheck:
    """Remembers one gate's recent challenges and the commands that answered them."""

    def __init__(self, gate: str) -> None:
        self._gate = gate
        self._issued_s: dict[str, float] = {}
        self._used: dict[tuple[str, str], float] = {}  # challenge and id, with the issue time

    def issue(self, challenge: str, now_s: float) -> None:
        oldest_s = now_s - CHALLENGE_LIFE_MS / 1000
        self._issued_s = {c: at for c, at in self._issued_s.items() if at >= oldest_s}
        self._used = {key: at for key, at in self._used.items() if at >= oldest_s}
        self._issued_s[challenge] = now_s

    def check(
        self, payload: bytes, retained: bool, trusted: Mapping[str, str], now_s: float
    ) -> CheckedCommand:
        """Checks a command against the `trusted` public keys, which are given by name."""
        try:
            command = Command.model_validate_json(payload[:MAX_COMMAND_BYTES])
        except ValidationError:
            return CheckedCommand(None, "malformed")
        if not command.signature:
            return CheckedCommand(command, "unsigned")
        content = command.signed_bytes
        signers = (n for n, key in trusted.items() if is_signed_by(key, command.signature, content))
        if (signer := next(signers, None)) is None:
            return CheckedCommand(command, "bad_signature")
        if command.gate != self._gate:
            return CheckedCommand(command, "wrong_gate", signer)
        is_repeat = (command.challenge, command.id) in self._used
        issued_s = self._issued_s.get(command.challenge, float("-inf"))
        # A refused command is spent too: it must not work when someone sends it again.
        self._used[command.challenge, command.id] = issued_s
        if retained:
            return CheckedCommand(command, "retained", signer)
        if is_repeat:
            return CheckedCommand(command, "repeated", signer)
        if 1000 * (now_s - issued_s) > min(command.within_ms, CHALLENGE_LIFE_MS):
            return CheckedCommand(command, "late", signer)
        return CheckedCommand(command, None, signer)
