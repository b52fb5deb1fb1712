"""Finds the gait cycles of a walk, and makes their energy images."""

from dataclasses import dataclass

import numpy as np

from edged.records.errors import Unusable
from edged.traits.gait import parameters as params
from edged.traits.gait.silhouettes import SHAPE, Walk
from edged.vision.arrays import Array

_BLOCK_PX = 4
_TRIED_PERIODS = 128


@dataclass(frozen=True)
class Rhythm:
    """Describes how fast and how evenly someone steps."""

    step_frames: float
    steps: float  # in the whole walk
    regularity: float  # the share of the legs' movement that has this rhythm


def find_rhythm(walk: Walk) -> Rhythm:
    """Finds the strongest period in the legs, which is a step in profile and two from the front."""
    middle = slice(max(len(walk.frames) - params.MOST_RHYTHM_FRAMES, 0) // 2, None)
    frames = walk.frames[middle][: params.MOST_RHYTHM_FRAMES]
    count = len(frames)
    legs = walk.silhouettes[middle][:count, SHAPE[0] // 2 :]
    bands = legs.reshape(count, -1, _BLOCK_PX, SHAPE[1]).sum(axis=2).reshape(count, -1)
    blocks = sum(bands[:, column::_BLOCK_PX] for column in range(_BLOCK_PX)) / _BLOCK_PX**2
    span = int(np.ptp(frames)) + 1
    drift = np.linalg.qr(np.vander((frames - frames.mean()) / span, 3))[0]
    swing = blocks - drift @ (drift.T @ blocks)
    if np.sqrt(np.mean(swing**2)) < params.LEAST_SWING:
        raise Unusable("the legs do not move; walk past the camera")
    frequencies = np.geomspace(1 / span, 1 / params.SHORTEST_PERIOD, _TRIED_PERIODS)
    phases = 2 * np.pi * frequencies[:, np.newaxis] * frames
    power = ((np.cos(phases) @ swing) ** 2 + (np.sin(phases) @ swing) ** 2).sum(axis=1)
    # Faults of segmentation come and go slowly, and so low frequencies count for less.
    best = np.argmax(power * np.sqrt(frequencies))
    regularity = float(2 * power[best] / count / np.sum(swing**2))
    step_frames = float((1 if walk.in_profile else 0.5) / frequencies[best])
    if regularity < params.LEAST_REGULARITY or count < params.LEAST_STEPS * step_frames:
        raise Unusable("no steady steps found; walk at an even pace for at least two full steps")
    return Rhythm(step_frames, len(walk.frames) / step_frames, regularity)


def stretches(walk: Walk, frames_each: float, count: int) -> list[slice]:
    """Returns `count` evenly spaced stretches of the walk, which may overlap."""
    length = min(round(frames_each), len(walk.frames))
    starts = np.linspace(0, len(walk.frames) - length, count).round().astype(int)
    return [slice(start, start + length) for start in starts]


def energy_images(walk: Walk, frames_each: float, count: int) -> Array:
    """Returns the mean silhouettes of `count` evenly spaced stretches."""
    return np.stack(
        [walk.silhouettes[at].mean(axis=0) for at in stretches(walk, frames_each, count)]
    )
