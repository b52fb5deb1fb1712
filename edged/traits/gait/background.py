"""Separates the foreground from a background that is a mixture of Gaussians at each pixel."""

import cv2
import numpy as np

from edged.traits.gait import parameters as params
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.regions import disc

_PIXELS_AT_ONCE = 256  # whose mixtures stay in the processor's cache

Channels = tuple[int, ...]


def foreground(frames: Array) -> Array:
    """Returns 0 or 1 for each pixel of 8-bit grey or RGB frames from a fixed camera."""
    count, height, width = frames.shape[:3]
    pixels = np.ascontiguousarray(frames).reshape(count, height * width, -1)
    # As a tuple, their number is known to the compiler, which then unrolls the loops over them.
    channels = tuple(range(pixels.shape[2]))
    gains = _exposure_gains(pixels)
    training = np.linspace(0, count - 1, min(count, params.TRAINING_FRAMES)).astype(np.int64)
    means, limits = _fit_mixtures(pixels, channels, gains, training)
    # Either end of the clip may show background that the walker hid most of the time.
    for end in (slice(0, 1), slice(count - 1, count)):
        mask = _unmatched(pixels[end], channels, gains[end], means, limits).reshape(height, width)
        model, frame = (
            np.clip(each, 0, 255).astype(np.uint8).reshape(frames.shape[1:])
            for each in (means[0], pixels[end] * gains[end])
        )
        wrong = np.flatnonzero(_absorbed_walker(model, frame, mask))
        means[0, wrong] = frame.reshape(means[0].shape)[wrong]
        limits[0, wrong] = (params.MATCH_SIGMAS * params.PRIOR_SIGMA) ** 2 * len(channels)
        limits[1:, wrong] = 0
    return _unmatched(pixels, channels, gains, means, limits).reshape(count, height, width)


def _exposure_gains(pixels: Array) -> Array:
    """Returns the gains that bring each frame's channels to the clip's usual light."""
    spread = np.linspace(0, pixels.shape[1] - 1, 400).astype(int)
    sparse = pixels[:, spread] + np.float32(1)
    gains: Array = np.median(np.median(sparse, axis=0) / sparse, axis=1)
    return gains


@kernel
def _fit_mixtures(
    pixels: Array, channels: Channels, gains: Array, training: Array
) -> tuple[Array, Array]:
    """Returns each pixel's background means and squared match radii; radius 0 is unused."""
    size = pixels.shape[1]
    means = np.zeros((params.GAUSSIANS, size, len(channels)), np.float32)
    limits = np.zeros((params.GAUSSIANS, size), np.float32)
    for first in range(0, size, _PIXELS_AT_ONCE):
        count = min(_PIXELS_AT_ONCE, size - first)
        mean, variance, weight, returns = _mixtures(pixels, channels, gains, training, first, count)
        for at in range(count):
            covered = 0.0
            for kept in range(params.GAUSSIANS):
                k = 0
                for other in range(1, params.GAUSSIANS):
                    k = other if weight[at, other] > weight[at, k] else k
                if weight[at, k] == 0:
                    break
                is_heavy = covered < params.BACKGROUND_WEIGHT * len(training)
                if is_heavy or returns[at, k] >= params.RECURRENCES:
                    for c in range(len(channels)):
                        means[kept, first + at, c] = mean[at, k, c]
                    limits[kept, first + at] = params.MATCH_SIGMAS**2 * variance[at, k]
                covered += weight[at, k]
                weight[at, k] = 0
    return means, limits


@kernel
def _mixtures(
    pixels: Array, channels: Channels, gains: Array, training: Array, first: int, count: int
) -> tuple[Array, Array, Array, Array]:
    """Returns the mean, variance, frames matched and recurrences of some pixels' components."""
    mean = np.zeros((count, params.GAUSSIANS, len(channels)), np.float32)
    variance = np.zeros((count, params.GAUSSIANS), np.float32)
    weight = np.zeros((count, params.GAUSSIANS), np.float32)
    returns = np.zeros((count, params.GAUSSIANS), np.int32)
    last = np.full(count, -1)
    for frame in training:
        seen, gain = pixels[frame, first : first + count], gains[frame]
        for at in range(count):
            lightest = 0
            for match in range(params.GAUSSIANS):
                square = np.float32(0)
                for c in range(len(channels)):
                    square += (seen[at, c] * gain[c] - mean[at, match, c]) ** 2
                if square < np.float32(params.MATCH_SIGMAS**2) * variance[at, match]:
                    frames = weight[at, match] + np.float32(params.PRIOR_FRAMES)
                    variance[at, match] += (square - variance[at, match]) / frames
                    break
                lightest = match if weight[at, match] < weight[at, lightest] else lightest
            else:
                match = lightest
                weight[at, match] = returns[at, match] = 0
                variance[at, match] = params.PRIOR_SIGMA**2 * len(channels)
            weight[at, match] += np.float32(1)
            returns[at, match] += match != last[at]
            last[at] = match
            for c in range(len(channels)):
                gap = seen[at, c] * gain[c] - mean[at, match, c]
                mean[at, match, c] += gap / weight[at, match]
    return mean, variance, weight, returns


@kernel
def _unmatched(
    pixels: Array, channels: Channels, gains: Array, means: Array, limits: Array
) -> Array:
    count, size, _ = pixels.shape
    masks = np.ones((count, size), np.uint8)
    for frame in range(count):
        for at in range(size):
            for k in range(params.GAUSSIANS):
                square = np.float32(0)
                for c in range(len(channels)):
                    gap = pixels[frame, at, c] * gains[frame, c] - means[k, at, c]
                    square += gap * gap
                if square < limits[k, at]:
                    masks[frame, at] = 0
                    break
    return masks


def _absorbed_walker(background: Array, frame: Array, mask: Array) -> Array:
    """Returns True where the background model has learnt the walker.

    Someone walking towards the camera covers the same pixels for most of the clip. In a frame
    without them, that leaves foreground whose outline is an edge in the model but not in the frame.
    """
    found = np.zeros(mask.shape, np.uint8)
    in_model, in_frame = (_edges(picture) for picture in (background, frame))
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y = outline.reshape(-1, 2).astype(int).T
        is_large = cv2.contourArea(outline) >= params.LEAST_ABSORBED_AREA_PX
        if is_large and in_model[y, x].mean() > params.ABSORBED_EDGE_RATIO * in_frame[y, x].mean():
            cv2.drawContours(found, [outline], -1, (1,), cv2.FILLED)
    # Around such a region the walker came and went, and so passes for a second background.
    return cv2.dilate(found, disc(2)) > 0


def _edges(picture: Array) -> Array:
    edges: Array = np.atleast_3d(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, disc(1))).max(axis=2)
    return edges
