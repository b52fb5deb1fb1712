import time
from contextlib import closing

import pytest

from edged.access.settings import AccessSettings
from edged.site import clock
from edged.store.database import Database


@pytest.fixture
def boot(tmp_path, monkeypatch):
    """A controller without NTP, whose battery clock shows the given time."""
    monkeypatch.setattr(clock, "_is_synchronised", lambda: False)
    monkeypatch.setattr(clock, "BATTERY_CLOCK", tmp_path)
    with closing(Database(tmp_path)) as database:

        def booted(battery_s=None):
            if battery_s is not None:
                (tmp_path / "since_epoch").write_text(f"{battery_s}\n")
            return clock.Clock(AccessSettings(time_zone="Asia/Tokyo"), database)

        yield booted


def test_time_is_untrusted_until_something_confirms_it(boot):
    booted = boot()
    assert booted.now() is None
    booted.confirm(time.time() + 3600)
    assert booted.now() is None
    booted.confirm(time.time())
    assert booted.now().utcoffset().total_seconds() == 9 * 3600


def test_a_battery_clock_counts_unless_it_has_run_down(boot):
    assert boot(time.time()).is_trusted()
    assert not boot(946684800).is_trusted()


def test_a_battery_clock_that_has_lost_time_is_never_trusted(boot, monkeypatch):
    behind = time.time()
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: behind + 86400)
        assert boot(time.time()).now()
    assert [boot(behind).now(), boot(behind).now()] == [None, None]


def test_a_jump_ends_the_trust(boot, monkeypatch):
    booted, earlier = boot(time.time()), time.time() - 86400
    monkeypatch.setattr(time, "time", lambda: earlier)
    assert not booted.is_trusted()
