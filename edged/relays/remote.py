"""Opens a door-only edged on the secure side, by commands that this gate signs."""

import time
from typing import Annotated, ClassVar

from pydantic import AfterValidator

from edged.records.message import gate_topic, parse_gate_id
from edged.relays.contract import Polled, Relay, RelayContext
from edged.settings import Settings
from edged.signing.command import CHALLENGE_EVERY_S, Action, challenge_in, sign_command
from edged.signing.keys import SigningKey
from sensors.broker import json_object

DELIVERY_S = 0.6  # out of an accept's second
ANSWER_S = 0.95
SILENCE_S = 2 * CHALLENGE_EVERY_S


class RemoteSettings(Settings):
    gate: Annotated[str, AfterValidator(parse_gate_id)]  # the door-only controller's id


class RemoteDoor(Relay):
    settings: ClassVar = RemoteSettings
    is_controller = True
    transit_s = DELIVERY_S

    def __init__(self, settings: RemoteSettings, context: RelayContext) -> None:
        self._gate = settings.gate
        self._key = SigningKey(context.command_key_file.read_bytes())
        self._broker = context.connect()
        self._broker.subscribe(*(gate_topic(self._gate, f"door/{t}") for t in ("state", "result")))
        self._challenge = ""
        self._heard_s = time.monotonic()
        self._sent = ""  # the id of the command that awaits its result
        while not self._challenge:
            self._listen(0.1)

    def unlock(self, seconds: float, card: str | None) -> None:
        self._listen(0)
        # The challenge was issued before it was heard, so this deadline errs on the early side.
        within_ms = round(1000 * (time.monotonic() - self._heard_s + DELIVERY_S))
        command = sign_command(self._key, self._gate, Action.UNLOCK, self._challenge, within_ms)
        self._sent = command.id
        self._broker.publish(gate_topic(self._gate, "door/command"), command.model_dump_json())
        until_s = time.monotonic() + ANSWER_S
        while self._sent:
            if (wait_s := until_s - time.monotonic()) <= 0:
                raise OSError(f"{self._gate} did not confirm the unlock; check that it runs")
            self._listen(wait_s)

    def lock(self) -> None:
        """Does nothing, since the other controller relocks after its own unlock_seconds."""

    def poll(self) -> Polled:
        self._listen(0)
        return Polled()

    def _listen(self, timeout_s: float) -> None:
        while heard := self._broker.receive(timeout_s):
            timeout_s = 0
            message = json_object(heard)
            if self._sent and message.get("id") == self._sent:
                if message.get("result") != "done":
                    raise OSError(f"{self._gate} refused the unlock: {message.get('reason')}")
                self._sent = ""
            challenge = challenge_in(message)
            # A retained challenge is of unknown age.
            if challenge and challenge != self._challenge and not heard.retained:
                self._challenge, self._heard_s = challenge, heard.arrived_s
        if time.monotonic() - self._heard_s > SILENCE_S:
            raise OSError(f"{self._gate} is silent; check that it runs and uses the same broker")
