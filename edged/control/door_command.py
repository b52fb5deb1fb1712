"""Sends a signed command through the broker and waits for its result."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from edged.config.keys import command_key_file
from edged.config.model import Config
from edged.mqtt.client import BrokerLine
from edged.mqtt.settings import MqttSettings
from edged.records.errors import Unavailable
from edged.records.message import Message, gate_topic
from edged.signing.command import Action, challenge_in, sign_command
from edged.signing.keys import SigningKey, new_key_pem
from edged.site.state_folder import is_daemon_running, make_state_dir
from edged.store.files import write_secret
from sensors.broker import json_object

ANSWER_WAIT_S = 5


def send_command(settings: MqttSettings, key: SigningKey, gate: str, action: Action) -> Message:
    """Signs the gate's challenge, sends the command, and returns the gate's result."""
    with closing(BrokerLine(settings)) as line:
        line.subscribe(gate_topic(gate, "door/state"), gate_topic(gate, "door/result"))
        state = _await(line, challenge_in)
        if state is None:
            raise Unavailable(f"gate {gate} is not online; nothing was sent")
        command = sign_command(key, gate, action, state["challenge"])
        line.publish(gate_topic(gate, "door/command"), command.model_dump_json())
        result = _await(line, lambda message: message.get("id") == command.id)
    if result is None:
        raise Unavailable(f"gate {gate} did not answer; the command has now expired")
    return result


def command_without_broker(config: Config, action: Action) -> Message | None:
    """Sends `lockdown` or `normal` over the control socket, as they must work without a broker.

    It returns None for any other action, or if this gate is not running.
    """
    from edged.control.client import call
    from edged.operations.status import command_own_door

    is_allowed = action in (Action.LOCKDOWN, Action.NORMAL)
    if not (is_allowed and is_daemon_running(config.gate.state_dir)):
        return None
    refusal = call(config, command_own_door, str(action), time.monotonic())
    return {"action": action, "result": "refused" if refusal else "done", "reason": refusal}


def _await(line: BrokerLine, is_wanted: Callable[[dict[str, Any]], object]) -> Message | None:
    deadline_s = time.monotonic() + ANSWER_WAIT_S
    while (left_s := deadline_s - time.monotonic()) > 0 and (heard := line.receive(left_s)):
        if is_wanted(message := json_object(heard)):
            return message
    return None


def command_key(config: Config) -> SigningKey:
    """Returns the key that signs door commands, which a gate makes at first use.

    A hub uses the key that signs its rosters, which its gates already trust.
    """
    if config.hub:
        # A gate's `unlock` should not pay for importing the store.
        from edged.control.client import call
        from edged.operations.gates import hub_signing_pem

        return SigningKey(call(config, hub_signing_pem))
    path = command_key_file(config)
    if not path.exists():
        make_state_dir(path.parent)
        write_secret(path, new_key_pem())
    return SigningKey(path.read_bytes())
