import math

import pytest

from edged.access.door import Door


def test_a_grant_holds_the_door_for_its_time():
    door = Door(unlock_seconds=3)
    assert door.grant(made_s=10, now_s=10.5)
    assert not door.is_due_to_lock(13.4)
    assert door.is_due_to_lock(13.5)


@pytest.mark.parametrize("made_s", [8.9, 11, math.nan])
def test_a_grant_that_is_not_in_date_is_refused(made_s):
    door = Door(unlock_seconds=3)
    assert not door.grant(made_s, now_s=10)
    assert door.relock_s is None
