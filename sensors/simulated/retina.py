"""Simulates colour fundus photographs: a lifelong vessel tree, with a new gaze at each visit.

Lengths are in radii of a 45° field. The optic disc is the origin and the macula lies along +x.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

SIZE_PX = 448
_RADIUS_PX = 0.48 * SIZE_PX
_FOCAL_LENGTH = 2.4  # a 45° field
_MACULA = 0.68
_DISC_RADIUS = 0.12
# Everyone has the same trunks, so that strangers are as alike as real ones: an artery and a vein
# for each (heading in degrees, bend in radians a unit length, width).
_TRUNKS = ((80, -1.2, 0.017), (-80, 1.2, 0.017), (135, 0.2, 0.012), (-135, -0.2, 0.012))
_GENERATIONS = 5
_STEPS = 10  # along a vessel, from one fork to the next
_LENS_DIRT_PX = ((250, 300), (150, 345), (262, 215))  # the same in every photograph
_SUBPIXEL_BITS = 4


def capture(person: SimulatedPerson, visit: int) -> Recording:
    random = person.during(visit, "retina")
    gaze = complex(random.uniform(0, _MACULA), random.normal(0, 0.05))
    roll_and_zoom = np.exp(complex(random.normal(0, 0.015), random.normal(0, 0.05)))

    def to_pixels(places: np.ndarray) -> np.ndarray:
        flat = (places - gaze) * roll_and_zoom
        seen = flat * (1 + np.abs(flat / _FOCAL_LENGTH) ** 2 / 12)
        pixels: np.ndarray = np.stack([seen.real, seen.imag], axis=-1) * _RADIUS_PX + SIZE_PX / 2
        return pixels

    vessels = np.zeros((SIZE_PX, SIZE_PX), np.uint8)
    for paths, widths in reversed(list(_generations(person.lifelong("retina")))):
        runs = np.rint(to_pixels(paths) * 2**_SUBPIXEL_BITS).astype(np.int32)
        for run, width_px in zip(runs, (widths * _RADIUS_PX).tolist(), strict=True):
            darkness = (min(255, 70 * width_px),)
            thickness = max(1, int(width_px))
            cv2.polylines(vessels, [run], False, darkness, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    disc_px, macula_px = to_pixels(np.array([0, _MACULA], complex))
    patches = random.normal(1, 0.13, (4, 4)).astype(np.float32)
    shade: np.ndarray = cv2.resize(patches, vessels.shape, interpolation=cv2.INTER_CUBIC)
    shade *= 1 + 0.8 * _spot(disc_px, _DISC_RADIUS * 0.8) - 0.3 * _spot(macula_px, 0.12)
    shade *= 1 - vessels * np.float32(random.uniform(0.12, 0.3) / 255)
    for dirt_px in _LENS_DIRT_PX:
        shade += 0.15 * _spot(np.array(dirt_px), 0.02)
    sharp = cv2.GaussianBlur(shade, (0, 0), random.uniform(0.7, 1.4))
    noisy = sharp + 0.012 * random.standard_normal(sharp.shape, np.float32)
    field = np.zeros(vessels.shape, np.float32)
    cv2.circle(field, (SIZE_PX // 2,) * 2, round(_RADIUS_PX), (1,), cv2.FILLED)
    pigment = person.lifelong("fundus").uniform((140, 70, 25), (200, 105, 60))
    channels = [cv2.convertScaleAbs(noisy * field, alpha=level) for level in pigment]
    return Recording(cv2.merge(channels)[np.newaxis])


def _generations(random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yields each generation's paths (as complex numbers) and widths. Every vessel forks in two."""
    degrees, bends, widths = np.repeat(_TRUNKS, 2, axis=0).T
    headings = np.radians(degrees) + random.normal(0, 0.3, len(widths))
    starts = random.normal(0, 0.015, (len(widths), 2)) @ np.array([1, 1j])
    for _ in range(_GENERATIONS):
        count = len(starts)
        steps = random.uniform(0.12, 0.42, (count, 1)) / _STEPS
        wander = random.normal(0, 0.07, (count, _STEPS)).cumsum(axis=1)
        along = headings[:, None] + bends[:, None] * steps * np.arange(_STEPS) + wander
        along += random.normal(0, 0.15, along.shape)
        paths = np.column_stack([starts, steps * np.exp(1j * along)]).cumsum(axis=1)
        yield paths, widths
        # The thinner branch turns away more; the cubes of the widths add up (Murray's law).
        share = random.uniform(0.1, 0.5, count)
        turn = random.choice([-1.3, 1.3], count)
        ends = along[:, -3:].mean(axis=1)
        headings = np.concatenate([ends - turn * share / 2, ends + turn * (1 - share)])
        widths = np.concatenate([widths * np.cbrt(1 - share), widths * np.cbrt(share)])
        bends = np.concatenate([bends, np.zeros(count)])
        starts = np.tile(paths[:, -1], 2)
        visible = widths * _RADIUS_PX > 0.9
        starts, headings, bends, widths = (a[visible] for a in (starts, headings, bends, widths))


def _spot(centre_px: np.ndarray, radius: float) -> np.ndarray:
    offsets = (np.arange(SIZE_PX) - centre_px[:, None]) / (radius * _RADIUS_PX)
    across, down = np.exp(-np.minimum(offsets**2 / 2, 30)).astype(np.float32)
    return np.outer(down, across)
