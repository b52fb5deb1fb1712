from contextlib import closing

from edged.mqtt.client import BrokerLine
from edged.mqtt.settings import MqttSettings
from sensors import limits
from tests.rig.waiting import PATIENCE_S


def test_an_oversized_message_never_leaves_the_broker(broker):
    with closing(BrokerLine(MqttSettings(host="127.0.0.1", port=broker.port))) as line:
        line.subscribe("mat")
        line.publish("mat", bytes(limits.MESSAGE_BYTES + 2 * limits.MB))
        line.publish("mat", b"small")
        assert len(line.receive(PATIENCE_S).payload) == len(b"small")
