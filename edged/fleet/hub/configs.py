"""The config files that a hub writes."""

import json

from edged.fleet.protocol.identity import Identity
from edged.fleet.settings import HUB_ID
from edged.mqtt.settings import MqttSettings


def hub_config(host: str, port: int, tls: bool) -> str:
    return f"""\
# The hub: the one place where people are enrolled. If the gates set [traits], set the same here.

[gate]
id = "{HUB_ID}"
state_dir = "state"

{_mqtt_table(host, port, tls, "state/tls")}
[hub]
"""


def gate_config(name: str, mqtt: MqttSettings, identity: Identity) -> str:
    protocol = 'protocol = "3.1.1"\n' * (mqtt.protocol == "3.1.1")
    return f"""\
# Add this gate's sensors and door at the end.

[gate]
id = "{name}"
state_dir = "state"

{_mqtt_table(mqtt.host, mqtt.port, mqtt.uses_tls, "keys")}{protocol}
[fleet]
root_key = "{identity.root}"
hub_key = "{identity.sealing_key.public}"
"""


def _mqtt_table(host: str, port: int, tls: bool, keys: str) -> str:
    files = (
        f'ca_file = "{keys}/ca.crt"\n'
        f'cert_file = "{keys}/client.crt"\n'
        f'key_file = "{keys}/client.key"\n'
    )
    security = files if tls else "tls = false\n"
    return f"[mqtt]\nhost = {json.dumps(host)}\nport = {port}\n{security}"
