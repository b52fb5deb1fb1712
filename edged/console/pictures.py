"""Draws sensors' pictures for the pages. A body scan is only ever drawn as its outline."""

import base64
import threading
from collections.abc import Collection, Mapping

import cv2
import numpy as np

from edged.config.model import Config
from edged.control.client import call
from edged.daemon.gate.sensor_link import WATCHED_S
from edged.lane.pictures import draw_plane
from edged.operations.status import sensor_previews
from edged.records.errors import Unusable
from edged.records.packing import unpack
from edged.records.trait import Trait
from edged.vision.arrays import Array
from edged.vision.drawing import canvas, with_lines
from sensors.frame import Plane

_LONGEST_PX = 400
_WARMEST_PERCENTILE = 99  # so that a lamp does not dim the face
_FIGURE_PX = 200
_FIGURE_SPAN_M = 2.2
_BY_PREFERENCE = (Plane.CENTIKELVIN, Plane.IMAGE, Plane.DEPTH, Plane.BODIES)


class Previews:
    """Draws each frame once, however many people are watching."""

    def __init__(self) -> None:
        self._captured_s: dict[str, float] = {}
        self._drawn: dict[str, str | None] = {}
        self._lock = threading.Lock()
        self._expiry: threading.Timer | None = None

    def newest(self, config: Config) -> dict[str, str | None]:
        with self._lock:
            previews = call(config, sensor_previews, self._captured_s)
            self._drawn = {
                name: self._drawn[name]
                if each["planes"] is None
                else picture(unpack(each["planes"]), config.sensors[name].traits)
                for name, each in previews.items()
            }
            self._captured_s = {name: each["captured_s"] for name, each in previews.items()}
            if self._expiry:
                self._expiry.cancel()
            self._expiry = threading.Timer(WATCHED_S, self._forget)
            self._expiry.daemon = True
            self._expiry.start()
            return self._drawn

    def _forget(self) -> None:
        with self._lock:
            self._captured_s, self._drawn = {}, {}


def picture(planes: Mapping[str, Array], traits: Collection[Trait]) -> str | None:
    """Returns a data URL, or None if there is nothing that may be shown."""
    plane = next((name for name in _BY_PREFERENCE if name in planes), None)
    try:
        drawn = _drawn(plane, planes[plane], traits) if plane else None
    except Unusable:
        return None
    if drawn is None:
        return None
    if (scale := _LONGEST_PX / max(drawn.shape)) < 1:
        size = [max(round(scale * side), 1) for side in drawn.shape[1::-1]]
        drawn = cv2.resize(drawn, size, interpolation=cv2.INTER_AREA)
    png = cv2.imencode(".png", drawn[..., ::-1])[1].tobytes()
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _drawn(plane: str, pixels: Array, traits: Collection[Trait]) -> Array | None:
    if plane == Plane.BODIES:
        return _stick_figures(pixels)
    if Trait.THERMAL_FACE in traits and Trait.MMW_BODY not in traits and pixels.ndim == 2:
        shown = np.minimum(pixels, np.percentile(pixels, _WARMEST_PERCENTILE))
        return cv2.applyColorMap(canvas(shown), cv2.COLORMAP_INFERNO)[..., ::-1]
    return draw_plane(plane, pixels, traits)


def _stick_figures(bodies: Array) -> Array | None:
    from edged.traits.skeleton.bones import PARENTS  # a trait's package loads at first use

    bones = np.stack([bodies, bodies[:, PARENTS]], axis=2)[..., :2].reshape(-1, 2, 2)
    bones = bones[np.isfinite(bones).all(axis=(1, 2))]
    if not len(bones):
        return None
    low, high = bones.min(axis=(0, 1)), bones.max(axis=(0, 1))
    span_m = max(_FIGURE_SPAN_M, (high - low).max())
    lines = _FIGURE_PX * (0.5 - (bones - (low + high) / 2) / span_m)
    return with_lines(np.zeros((_FIGURE_PX, _FIGURE_PX)), lines)
