"""Makes paho clients from the [mqtt] table, and converts the messages that they receive."""

import socket
import ssl
import time
from typing import cast

from paho.mqtt.client import Client, MQTTMessage, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from edged.mqtt.settings import MqttSettings
from edged.records.errors import BadInput
from sensors import limits
from sensors.broker import BrokerMessage

KEEPALIVE_S = 10
LONGEST_RETRY_S = 4


def make_client(settings: MqttSettings, client_id: str = "", reconnects: bool = True) -> Client:
    """Returns a client that connects once its loop is started."""
    protocol = MQTTv311 if settings.protocol == "3.1.1" else MQTTv5
    client = Client(
        CallbackAPIVersion.VERSION2, client_id, protocol=protocol, reconnect_on_failure=reconnects
    )
    # An exception in a callback would end the network thread and leave the client "connected".
    client.suppress_exceptions = True
    try:
        if settings.username:
            file = settings.password_file
            password = file.read_text(encoding="utf-8-sig").rstrip("\r\n") if file else None
            client.username_pw_set(settings.username, password)
        if settings.uses_tls:
            context = ssl.create_default_context(cafile=settings.ca_file)
            if settings.cert_file:
                context.load_cert_chain(settings.cert_file, settings.key_file)
            client.tls_set_context(context)
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"mqtt: a password, certificate or key file is unusable: {error}") from None
    # Nagle's algorithm would hold a decision back behind an unacknowledged packet.
    client.on_socket_open = lambda _, __, opened: cast(socket.socket, opened).setsockopt(
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )
    client.reconnect_delay_set(1, LONGEST_RETRY_S)
    properties = _packet_limit() if protocol == MQTTv5 else None
    client.connect_async(settings.host, settings.port, KEEPALIVE_S, properties=properties)
    return client


def _packet_limit() -> Properties:
    """Returns properties that make the broker keep a larger message; paho would hold 256 MB."""
    properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    properties.MaximumPacketSize = limits.MESSAGE_BYTES + limits.MB  # The topic needs room too.
    return properties


def broker_message(message: MQTTMessage) -> BrokerMessage:
    return BrokerMessage(
        message.topic, bytes(message.payload), bool(message.retain), time.monotonic()
    )
