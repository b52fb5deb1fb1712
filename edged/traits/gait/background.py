"""Foreground by a mixture of Gaussians at each pixel."""

import numpy as np

from edged.traits.gait.ghosts import ghosts
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_TRAINING_FRAMES = 20  # spread over the clip; neighbouring frames would add time but no knowledge
_COMPONENTS = 4
_MATCH_SIGMAS = 3.0
_PRIOR_SIGMA = 7.0  # grey levels; covers a compressed camera's noise until a pixel shows its own
_PRIOR_FRAMES = 6.0  # how much that guess weighs
_BACKGROUND_WEIGHT = 0.5  # the heaviest components, up to this share of the time, are background
_RECURRENCES = 4  # so is one that came back this often: leaves and flicker do, a walker does not


def foreground(frames: Array) -> Array:
    """0 or 1 for each pixel of 8-bit grey or RGB frames from a fixed camera."""
    count, height, width = frames.shape[:3]
    pixels = np.ascontiguousarray(frames).reshape(count, height * width, -1)
    gains = _exposure_gains(pixels)
    training = np.linspace(0, count - 1, min(count, _TRAINING_FRAMES)).astype(np.int64)
    means, limits = _fit_mixtures(pixels, gains, training)
    # Either end of the clip may show background that the walker hid most of the time.
    for end in (slice(0, 1), slice(count - 1, count)):
        mask = _unmatched(pixels[end], gains[end], means, limits).reshape(height, width)
        model, frame = (
            np.clip(each, 0, 255).astype(np.uint8).reshape(frames.shape[1:])
            for each in (means[0], pixels[end] * gains[end])
        )
        wrong = np.flatnonzero(ghosts(model, frame, mask))
        means[0, wrong] = frame.reshape(means[0].shape)[wrong]
        limits[0, wrong] = (_MATCH_SIGMAS * _PRIOR_SIGMA) ** 2 * pixels.shape[2]
        limits[1:, wrong] = 0
    return _unmatched(pixels, gains, means, limits).reshape(count, height, width)


def _exposure_gains(pixels: Array) -> Array:
    """What brings each frame's channels to the clip's usual light."""
    spread = np.linspace(0, pixels.shape[1] - 1, 400).astype(int)
    sparse = pixels[:, spread] + np.float32(1)
    gains: Array = np.median(np.median(sparse, axis=0) / sparse, axis=1)
    return gains


@kernel
def _fit_mixtures(pixels: Array, gains: Array, training: Array) -> tuple[Array, Array]:
    """Means and squared match radii of each pixel's background components; radius 0 is unused."""
    _, size, channels = pixels.shape
    means = np.zeros((_COMPONENTS, size, channels), np.float32)
    limits = np.zeros((_COMPONENTS, size), np.float32)
    mean = np.zeros((_COMPONENTS, channels), np.float32)
    variance = np.zeros(_COMPONENTS, np.float32)
    weight = np.zeros(_COMPONENTS, np.float32)
    returns = np.zeros(_COMPONENTS, np.int32)
    for at in range(size):
        weight[:] = 0
        last = -1
        for frame in training:
            match = -1
            for k in range(_COMPONENTS):
                if weight[k] == 0:
                    break
                square = 0.0
                for c in range(channels):
                    square += (pixels[frame, at, c] * gains[frame, c] - mean[k, c]) ** 2
                if square < _MATCH_SIGMAS**2 * variance[k]:
                    match = k
                    variance[k] += (square - variance[k]) / (weight[k] + _PRIOR_FRAMES)
                    break
            if match < 0:
                match = int(np.argmin(weight))
                weight[match] = returns[match] = 0
                variance[match] = _PRIOR_SIGMA**2 * channels
            weight[match] += 1
            returns[match] += match != last
            last = match
            for c in range(channels):
                value = pixels[frame, at, c] * gains[frame, c]
                mean[match, c] += (value - mean[match, c]) / weight[match]
        covered, kept = 0.0, 0
        while weight.max() > 0:
            k = int(np.argmax(weight))
            if covered < _BACKGROUND_WEIGHT * len(training) or returns[k] >= _RECURRENCES:
                for c in range(channels):
                    means[kept, at, c] = mean[k, c]
                limits[kept, at] = _MATCH_SIGMAS**2 * variance[k]
                kept += 1
            covered += weight[k]
            weight[k] = 0
    return means, limits


@kernel
def _unmatched(pixels: Array, gains: Array, means: Array, limits: Array) -> Array:
    count, size, channels = pixels.shape
    masks = np.ones((count, size), np.uint8)
    for frame in range(count):
        for at in range(size):
            for k in range(_COMPONENTS):
                square = np.float32(0)
                for c in range(channels):
                    gap = pixels[frame, at, c] * gains[frame, c] - means[k, at, c]
                    square += gap * gap
                if square < limits[k, at]:
                    masks[frame, at] = 0
                    break
    return masks
