"""The gate as it is now, and its door, without a broker between."""

from edged.operations.running import Preview, Running
from edged.operations.site import Site
from edged.records.errors import BadInput
from edged.records.message import Message


def present_state(site: Site) -> Message:
    return _running(site).state() | {"is_capturing": site.booth.is_held}


def sensor_previews(site: Site, known_s: dict[str, float]) -> dict[str, Preview]:
    """Sensors are previewed only for as long as someone keeps asking."""
    return _running(site).previews(known_s)


def command_own_door(site: Site, action: str, made_s: float) -> str | None:
    """Returns why it was refused. An unlock expires a second after `made_s`, as any grant does."""
    return _running(site).obey(action, made_s)


def _running(site: Site) -> Running:
    if site.running is None:
        raise BadInput("the gate is not running")
    return site.running
