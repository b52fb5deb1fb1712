import numpy as np
import pytest

from edged.recognition.codes import Codes


@pytest.mark.parametrize(("people", "length", "offset"), [(5000, 63, 0), (70, 9, 1000)])
def test_the_nearest_are_those_of_a_plain_search(people, length, offset):
    random = np.random.default_rng(0)
    drawn = (offset + random.normal(size=(people + 20, length))).astype(np.float32)
    codes, probes = np.split(drawn, [people])
    held = Codes.empty(codes[:32].mean(axis=0)).of(range(people), codes)
    for probe in probes:
        order = np.argsort(np.linalg.norm(codes - probe, axis=1))
        assert {*order[:12]} <= {*held.nearest(probe, 16)} <= {*order[:20]}


def test_codes_come_back_from_their_records_and_follow_their_people():
    codes = np.eye(5, dtype=np.float32)
    empty = Codes.empty(codes[0])
    first = empty.of("abc", codes[:3])
    stored = Codes.unpacked(empty.centre, "abc", b"".join(first.packed()))
    changed = stored.without({"b"}).joined(empty.of("de", codes[3:]))
    assert [changed.nearest(codes[at], 1) for at in (0, 2, 3, 4)] == [["a"], ["c"], ["d"], ["e"]]
    assert changed.nearest(codes[1], 4) == [*"acde"]
