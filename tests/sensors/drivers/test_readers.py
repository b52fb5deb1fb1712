"""The card readers: on a pseudo-terminal, and against LibOSDP's peripheral side."""

import time
from contextlib import ExitStack, closing

import pytest
import serial
from osdp import commands

from edged.config.load import SENSORS, load_driver
from sensors.contract import Output, SensorContext
from sensors.osdp.settings import read_key
from sensors.reader import Prompt
from tests.rig import osdp
from tests.rig.commands import edged
from tests.rig.waiting import eventually
from tests.rig.wire import Wire


class Reader(ExitStack):
    def __init__(self, request):
        super().__init__()
        self.folder = request.getfixturevalue("tmp_path")
        self.wire = self.own(Wire(self.folder))
        self.keys = {"port": self.wire.near}
        self.start()

    def own(self, thing):
        return self.enter_context(closing(thing))

    def open(self):
        driver = load_driver(SENSORS, self.driver)
        settings = driver.settings(**self.keys)
        assert driver.output(settings) is Output.CREDENTIALS
        return self.own(driver(settings, SensorContext(None, None)))


class Text(Reader):
    driver = "serial"

    def start(self):
        self._port = self.own(serial.Serial(str(self.wire.far)))

    def present(self):
        carried = len(self.wire.carried) + self._port.write(f"{osdp.CARD}\r\n".encode())
        eventually(lambda: len(self.wire.carried) >= carried)


class Osdp(Reader):
    driver, key = "osdp", osdp.KEY

    def start(self):
        self.keys["key_file"] = osdp.key_file(self.folder)
        self.device = self.own(
            osdp.Peripheral(self.own(osdp.Cable(self.wire)).drops[0], 0, self.key)
        )
        self.present = self.device.present

    def pair(self, name="front"):
        config = self.folder / "edged.toml"
        config.write_text(
            '[gate]\nid = "north"\n'
            '[sensors.front]\ndriver = "osdp"\nport = "wire"\nkey_file = "osdp.key"\n'
        )
        return edged("pair", name, "--config", config)


class NewOsdp(Osdp):
    key = None


class ForeignOsdp(Osdp):
    key = osdp.KEY[::-1]


def next_read(sensor):
    return eventually(lambda: sensor.read(0.1))


@pytest.mark.parametrize("kind", [Text, Osdp])
def test_a_card_comes_once_and_one_that_waited_never(plug, kind):
    reader = plug(kind)
    reader.present()
    sensor = reader.open()
    assert sensor.read(0.3) is None

    reader.present()
    time.sleep(1.1)  # the process is frozen
    assert sensor.read(0.8) is None

    shown_s = time.monotonic()
    reader.present()
    credential = next_read(sensor)
    assert (credential.card, credential.pin) == (osdp.CARD, None)
    assert shown_s <= credential.captured_s <= time.monotonic()
    assert sensor.read(0.2) is None

    reader.wire.unplug()
    with pytest.raises(OSError, match="was lost"):
        next_read(sensor)
    with pytest.raises(OSError, match="does not exist"):
        reader.open()


def test_what_queued_in_the_reader_while_the_line_was_cut_is_dropped(plug):
    reader = plug(Osdp)
    sensor = reader.open()
    reader.device.press("12")
    assert sensor.read(0.4) is None
    reader.wire.is_cut = True
    assert sensor.read(0.2) is None
    reader.present()
    reader.device.press("5678#")
    reader.present()
    assert sensor.read(0.3) is None
    reader.wire.is_cut = False
    shown = len(reader.device.colours)
    while len(reader.device.colours) == shown:
        assert sensor.read(0.1) is None
    reader.device.press("34#")
    assert next_read(sensor).pin == "34"


def test_pins_and_cards_are_hidden_on_the_wire_and_in_the_log(plug, capfd, caplog):
    reader = plug(Osdp)
    sensor = reader.open()
    reader.device.press("9")
    reader.present(bytes.fromhex("BDD93700"))  # wrong parity
    reader.device.press("271828#")
    credential = next_read(sensor)
    assert (credential.card, credential.pin) == (None, "271828")
    reader.present()
    assert next_read(sensor).card == osdp.CARD
    assert osdp.CARD_BITS not in reader.wire.carried
    assert [record.message.split(": ")[1] for record in caplog.records] == [
        "26 bits are no card, or fail parity"
    ]
    assert capfd.readouterr() == ("", "")
    assert "271828" not in repr(credential)


def test_each_prompt_looks_and_sounds_different_and_ends_by_itself(plug):
    reader = plug(Osdp)
    sensor, got = reader.open(), reader.device.got
    for count, prompt in enumerate(Prompt, 1):
        sensor.show(prompt)
        eventually(lambda count=count: sensor.read(0.02) or len(got(commands.LED)) == count)
    eventually(lambda: sensor.read(0.02) or len(got(commands.Buzzer)) == len(Prompt) - 1)
    assert len(set(got(commands.LED))) == len(Prompt)
    assert len(set(got(commands.Buzzer))) == len(Prompt) - 1
    assert reader.device.colours[list(Prompt).index(Prompt.ACCEPTED)] == "Green"
    assert reader.device.colours.count("Green") == 1
    assert {led.permanent.on_color.name for led in got(commands.LED)} == {"Red"}
    assert all(beeps.rep_count for beeps in got(commands.Buzzer))


@pytest.mark.parametrize("kind", [NewOsdp, ForeignOsdp])
def test_a_reader_without_the_key_is_neither_heard_nor_given_it(plug, kind):
    reader = plug(kind)
    reader.present()
    with pytest.raises(OSError, match="refuses the key"):
        reader.open()
    assert reader.device.commands == []


def test_pairing_gives_a_new_reader_a_new_private_key(plug):
    reader = plug(NewOsdp)
    file = reader.keys["key_file"]
    file.unlink()
    with pytest.raises(OSError, match="run `edged pair`"):
        reader.open()
    assert reader.pair("frnt").refused("front")

    ran = reader.pair()
    assert (ran.status, file.stat().st_mode & 0o777) == (0, 0o600)
    assert reader.pair().status == 0
    [given] = reader.device.got(commands.Keyset)
    assert given.data == read_key(file)
    assert given.data.hex() not in ran.out + ran.err
    sensor = reader.open()
    reader.present()
    assert next_read(sensor).card == osdp.CARD


def test_pairing_says_when_the_reader_belongs_elsewhere(plug):
    assert plug(ForeignOsdp).pair().refused("install mode")


@pytest.mark.parametrize("text", ["{}\r\n", "\ufeff{}", "  {}\n\n"])
def test_a_key_is_read_as_editors_save_it(tmp_path, text):
    (tmp_path / "key").write_bytes(text.format(osdp.KEY.hex(" ").upper()).encode())
    assert read_key(tmp_path / "key") == osdp.KEY


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"0" * 32,
        b"5ec2e7",
        b"5ec2e7" * 6,
        b"\xff5ec2e7",
        bytes(range(0x30, 0x40)).hex().encode(),
    ],
)
def test_a_bad_key_is_named_and_not_quoted(tmp_path, content):
    (tmp_path / "key").write_bytes(content)
    with pytest.raises(OSError, match=r"32 hex digits|anyone could guess") as raised:
        read_key(tmp_path / "key")
    assert "5ec2e7" not in str(raised.value)
