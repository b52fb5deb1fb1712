"""Defines what a sensor hands over. Times are on the monotonic clock, which processes share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from sensors.recording import Recording

if TYPE_CHECKING:  # every command loads this to check its config, and numpy is slow to import
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Frame:
    """Holds a whole sample, or the reason why one that arrived could not be read."""

    captured_s: float
    recording: Recording | None = None
    problem: str = ""
    is_repeat: bool = False  # set by the gate, which has been shown this content before


class Plane(StrEnum):
    """Names what a live sensor may see at one instant."""

    IMAGE = "image"  # grey of any depth, or 8-bit RGB; beside DEPTH, aligned with it
    CENTIKELVIN = "centikelvin"  # uint16, from a radiometric thermal camera
    DEPTH = "depth"  # uint16 millimetres; 0 is no reading
    BODIES = "bodies"  # (people, joint, 3), as the frames of a skeleton Recording


@dataclass(frozen=True)
class LiveFrame:
    """Holds one instant of a stream. It may show nobody, and only the newest matters."""

    captured_s: float
    planes: Mapping[str, "NDArray[Any]"] = field(default_factory=dict)  # none: a shutter freeze
    pinhole_px: tuple[float, float, float, float] | None = None  # fx, fy, cx, cy of DEPTH
