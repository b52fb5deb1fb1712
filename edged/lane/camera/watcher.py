"""Sightings from a camera or a pressure mat."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edged.lane.camera.count import people_abreast
from edged.lane.camera.presence import REST_S, Figure, Presence
from edged.lane.camera.stillness import Stillness
from edged.lane.camera.takes import BestStill, PeakPressure, Take, WalkVideo
from edged.lane.settings import ViewSettings
from edged.lane.sighting import Offer, Sighting, frame_digest
from edged.lane.track import Track
from edged.records.trait import Trait
from edged.vision.arrays import Array
from sensors.frame import LiveFrame, Plane

# The smallest figure that is a person: its area and its height, as shares of the picture.
_LEAST_FIGURE = {Trait.GAIT: (0.006, 0.2), Trait.FOOT_PRESSURE: (0.003, 0.0)}
_USUAL_LEAST_FIGURE = (0.02, 0.15)
_LEAST_STEP = 6  # levels of a whole-number image; compression leaves less
_LEAST_STEP_CENTIKELVIN = 100
_SEEN_WHOLE = {Trait.MMW_BODY, Trait.THERMAL_FACE, Trait.GAIT}  # two feet are still one person
# These may show in a few rows anywhere. A frozen walk is no sample, and a mat draws no clock.
_ANYWHERE = {Trait.GAIT, Trait.FOOT_PRESSURE}
_SCENERY_OFFERS_S = REST_S + 2  # by then its samples have shown whether it is a person


class CameraWatcher:
    def __init__(self, traits: Sequence[Trait], view: ViewSettings) -> None:
        self._traits = traits
        self._view = view
        self._presence = Presence(*min(_LEAST_FIGURE.get(t, _USUAL_LEAST_FIGURE) for t in traits))
        self._stillness = Stillness()
        self._track = Track(dropout_s=0)
        self._takes: list[Take] = []
        self._empty: tuple[float, Array] | None = None

    def see(self, frame: LiveFrame) -> Sighting:
        now_s, is_radiometric = frame.captured_s, Plane.CENTIKELVIN in frame.planes
        image = self._zone_of(frame.planes[Plane.CENTIKELVIN if is_radiometric else Plane.IMAGE])
        least_step = _LEAST_STEP_CENTIKELVIN if is_radiometric else _LEAST_STEP
        least_step *= image.dtype.kind != "f"
        figure = self._presence.see(now_s, image, least_step)
        people = self._count(figure, image) if figure else 0
        if self._track.note(now_s, people, figure is not None and figure.is_another):
            self._takes = [self._take(trait, now_s) for trait in self._traits]
        offers: list[Offer] = []
        may_be_scenery = figure is not None and figure.may_be_scenery
        if figure is None:
            offers = [offer for take in self._takes for offer in take.end(now_s)]
            self._takes, self._empty = [], (now_s, image)
        elif people == 1 and not (may_be_scenery and figure.still_s > _SCENERY_OFFERS_S):
            offers = [offer for take in self._takes for offer in take.add(now_s, image, figure)]
            self._empty = None
        offers = [replace(offer, is_radiometric=is_radiometric) for offer in offers]
        seen = Sighting(now_s, people, self._track.began_s, offers, may_be_scenery=may_be_scenery)
        if not _ANYWHERE.isdisjoint(self._traits):
            return seen
        stillness = self._stillness
        stillness.see(now_s, image, least_step)
        # An on-screen clock lies outside the middle third, and a face, eye, sole or body across it.
        third = len(image) // 3
        digest = frame_digest(image[third : len(image) - third]) if people else 0
        return replace(
            seen, digest=digest, still_s=stillness.still_s, has_lived=stillness.has_lived
        )

    def _zone_of(self, image: Array) -> Array:
        rows, columns = (
            slice(int(low * side), math.ceil(high * side))
            for (low, high), side in zip(
                (self._view.rows, self._view.columns), image.shape, strict=False
            )
        )
        return np.asarray(image[rows, columns])

    def _count(self, figure: Figure, image: Array) -> int:
        if figure.may_be_scenery or _SEEN_WHOLE.isdisjoint(self._traits):
            return 1
        return people_abreast(figure.contrast, image.shape[1] / image.shape[0])

    def _take(self, trait: Trait, now_s: float) -> Take:
        if trait is Trait.GAIT:
            return WalkVideo(self._empty)
        return PeakPressure(now_s) if trait is Trait.FOOT_PRESSURE else BestStill(trait, now_s)
