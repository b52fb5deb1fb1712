"""LibOSDP's other side, on the far end of a wire: readers, I/O modules and an access panel."""

import threading
import time

import osdp
from osdp import Capability, LibFlag, commands, events

KEY = bytes.fromhex("5ec2e75ec2e75ec2e75ec2e75ec2e701")
CARD, CARD_BITS = "123:45678", bytes.fromhex("BDD93740")
EVERYTHING = [
    (Capability.OutputControl, 4, 2),
    (Capability.ContactStatusMonitoring, 1, 4),
    (Capability.LEDControl, 4, 1),
    (Capability.AudibleControl, 2, 1),
]


def key_file(folder, key=KEY, name="osdp.key"):
    (folder / name).write_text(key.hex())
    return folder / name


class Peripheral:
    """Without a key it is new from the factory, in install mode."""

    def __init__(self, channel, address=0, key=KEY, capabilities=EVERYTHING):
        self.commands = []
        self.inputs = bytearray(4)
        flags = [] if key else [LibFlag.InstallMode]
        self.device = osdp.PeripheralDevice(
            osdp.PDInfo(address, channel, key, flags=flags),
            osdp.PDCapabilities(capabilities),
            osdp.LogLevel.Emergency,
            self._on_command,
        )
        self.device.start()

    def present(self, data=CARD_BITS, bits=26):
        assert self.device.submit_event(events.CardRead(data=data, bits=bits))

    def press(self, keys):
        """As the standard codes them, one at a time."""
        for key in keys.replace("#", "\r").replace("*", "\x7f"):
            assert self.device.submit_event(events.KeyPress(data=key.encode()))

    def got(self, kind):
        return [each for each in self.commands if isinstance(each, kind)]

    @property
    def colours(self):
        return [each.temporary.on_color.name for each in self.got(commands.LED)]

    def close(self):
        if self.device.thread:
            self.device.stop()

    def _on_command(self, command):
        if isinstance(command, commands.Status):
            return commands.Status(type=command.type, report=bytes(self.inputs))
        self.commands.append(command)
        return None


class Drop(osdp.Channel):
    """One of several devices on a cable, each of which hears all that the controller sends."""

    def __init__(self, cable):
        self._cable, self.heard, self.is_cut = cable, bytearray(), False

    def read(self, max_bytes):
        with self._cable.lock:
            arrived = self._cable.port.read(4096)
            for drop in self._cable.drops:
                drop.heard += b"" if drop.is_cut else arrived
            taken, self.heard = bytes(self.heard[:max_bytes]), self.heard[max_bytes:]
        return taken

    def write(self, buf):
        return len(buf) if self.is_cut else self._cable.port.write(buf)

    def flush(self):
        pass


class Cable:
    def __init__(self, wire, devices=1):
        self.port, self.lock = osdp.SerialChannel(str(wire.far)), threading.Lock()
        self.drops = [Drop(self) for _ in range(devices)]

    def close(self):
        self.port.close()


class AccessPanel:
    def __init__(self, channel, flags):
        self.cards = []
        info = osdp.PDInfo(0, channel, KEY, flags=list(flags))
        self.panel = osdp.ControlPanel([info], osdp.LogLevel.Emergency, self._on_event)
        self.panel.start()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._look_for_the_reader)
        self._thread.start()

    def close(self):
        self._closing.set()
        self._thread.join()
        self.panel.stop()

    def _look_for_the_reader(self):
        """LibOSDP would wait five minutes for one that it has given up."""
        online_s = time.monotonic()
        while not self._closing.wait(0.05):
            if not self.panel.is_pd_enabled(0):
                self.panel.enable_pd(0)
                online_s = time.monotonic()
            elif self.panel.is_online(0):
                online_s = time.monotonic()
            elif time.monotonic() - online_s > 2:
                self.panel.disable_pd(0)

    def _on_event(self, address, event):
        self.cards.append((event.data, event.bits))
        return 0
