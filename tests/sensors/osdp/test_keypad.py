import pytest

from sensors.osdp.reader import PAUSE_S, Keypad


@pytest.mark.parametrize(
    ("keys", "pins"),
    [
        (b"0123#", ["0123"]),
        (b"1234\r5678\r", ["1234", "5678"]),
        (b"99*1234#", ["1234"]),
        (b"99\x7f1234\r", ["1234"]),
        (b"#*#1234", []),
        (b"7" * 99 + b"#", ["7" * 32]),
    ],
)
def test_a_pin_is_ended_by_hash_and_cleared_by_star(keys, pins):
    keypad = Keypad()
    assert [pin for at, key in enumerate(keys) for pin in keypad.press(bytes([key]), at)] == pins


def test_digits_are_forgotten_after_a_pause():
    keypad = Keypad()
    keypad.press(b"1234", 0)
    assert keypad.press(b"#", PAUSE_S + 0.1) == []
