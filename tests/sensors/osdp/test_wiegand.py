import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.records.person import parse_card
from sensors.osdp.wiegand import Bits, decode, encode

SPLIT = "facility:number"


def framed(payload, length):
    """The format as its descriptions word it."""
    data = f"{payload:0{length - 2}b}"
    first, second = data[: len(data) // 2], data[len(data) // 2 :]
    text = f"{first.count('1') % 2}{data}{(second.count('1') + 1) % 2}"
    return Bits(int(text + "000000", 2).to_bytes((length + 6) // 8), length)


def test_a_known_card():
    assert decode(Bits(bytes.fromhex("BDD93740"), 26), SPLIT) == "123:45678"


@given(st.sampled_from([26, 34]), st.data())
def test_a_card_is_spelt_as_the_roster_spells_it_and_any_flipped_bit_is_caught(length, data):
    facility = data.draw(st.integers(0, 2 ** (length - 18) - 1))
    number = data.draw(st.integers(0, 65535))
    bits = framed(facility * 65536 + number, length)
    card = parse_card(f"{facility:03}, {number:05}")
    assert (decode(bits, SPLIT), encode(card, length)) == (card, bits)
    for place in range(length):
        flipped = int.from_bytes(bits.data) ^ (1 << (6 + place))
        assert decode(Bits(flipped.to_bytes(len(bits.data)), length), SPLIT) is None


def test_34_bits_can_be_one_number():
    bits = framed(0x00BC614E, 34)
    assert decode(bits, "number") == parse_card("0012345678")
    assert encode("12345678", 34) == bits


@given(st.sampled_from([16, 32, 35, 37, 56, 200]), st.data())
def test_other_lengths_are_one_number(length, data):
    number = data.draw(st.integers(0, 2**length - 1))
    padding = -length % 8
    bits = Bits((number << padding).to_bytes((length + padding) // 8), length)
    assert decode(bits, SPLIT) == parse_card(str(number))
    assert encode(str(number), length) == bits


@pytest.mark.parametrize("bits", [Bits(b"", 0), Bits(b"\x50", 4), Bits(b"\xbd\xd9", 26)])
def test_a_key_or_a_fragment_is_no_card(bits):
    assert decode(bits, SPLIT) is None


@pytest.mark.parametrize(
    ("card", "length"),
    [("256:1", 26), ("1:65536", 26), ("16777216", 26), ("4A2B", 34), ("1:2", 37), ("65536", 16)],
)
def test_a_card_is_never_cut_to_fit(card, length):
    assert encode(card, length) is None
