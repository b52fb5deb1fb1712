"""How clearly each pixel lies in a dark line, from filters that are drawn out along the line."""

import cv2
import numpy as np

from edged.traits.retina import parameters as params
from edged.traits.retina.field import SIZE_PX, Field
from edged.vision.arrays import Array
from edged.vision.jit import kernel


def find_valleys(field: Field) -> tuple[Array, Array]:
    """Returns each pixel's depth over the local roughness, and its line's direction (0 to π)."""
    inside = field.inside.astype(np.float32)
    window = (params.TEXTURE_PX, params.TEXTURE_PX)
    seen = cv2.blur(inside, window) + np.float32(1e-6)
    salience, angles = np.zeros((2, SIZE_PX, SIZE_PX), np.float32)
    for scale in params.VALLEY_SCALES_PX:
        blurred = cv2.GaussianBlur(field.shade, (0, 0), scale)
        depth, angle = _deepest(blurred.ravel(), inside.ravel(), scale)
        roughness = cv2.blur(np.abs(depth), window) / seen
        here = depth / (roughness + np.float32(params.LEAST_ROUGHNESS))
        cv2.copyTo(angle, (here > salience).view(np.uint8), angles)
        np.maximum(salience, here, out=salience)
    return salience, angles


@kernel
def _deepest(shade: Array, inside: Array, scale: float) -> tuple[Array, Array]:
    """Returns each pixel's deepest valley and its direction. Flat images let loops vectorise."""
    margin = int(2 * params.TAP_SPACING * scale + 1) * (SIZE_PX + 1)
    padded = np.zeros(len(shade) + 2 * margin, np.float32)
    depth = np.full(len(shade), -np.inf, np.float32)
    angles = np.zeros(len(shade), np.float32)
    for direction in range(params.VALLEY_DIRECTIONS):
        angle = np.float32(direction * np.pi / params.VALLEY_DIRECTIONS)
        _curvature_across(shade, inside, float(angle), scale, padded[margin:])
        x, y = (
            params.TAP_SPACING * scale * np.cos(angle),
            params.TAP_SPACING * scale * np.sin(angle),
        )
        near, far = round(y) * SIZE_PX + round(x), round(2 * y) * SIZE_PX + round(2 * x)
        a, b, c = padded[margin - far :], padded[margin - near :], padded[margin:]
        d, e = padded[margin + near :], padded[margin + far :]
        for at in range(len(shade)):
            total = (a[at] + b[at] + c[at] + d[at] + e[at]) * np.float32(0.2) * inside[at]
            deeper = total > depth[at]
            angles[at] = angle if deeper else angles[at]
            depth[at] = max(total, depth[at])
    return depth.reshape(SIZE_PX, SIZE_PX), angles.reshape(SIZE_PX, SIZE_PX)


@kernel
def _curvature_across(shade: Array, inside: Array, angle: float, scale: float, out: Array) -> None:
    nx, ny = -np.sin(angle), np.cos(angle)
    xx, yy = np.float32(scale * nx * nx), np.float32(scale * ny * ny)
    xy = np.float32(scale * nx * ny / 2)
    dx, dy = np.float32(params.EDGE_PENALTY * nx / 2), np.float32(params.EDGE_PENALTY * ny / 2)
    up, level, down = shade, shade[SIZE_PX:], shade[2 * SIZE_PX :]
    seen, result = inside[SIZE_PX + 1 :], out[SIZE_PX + 1 :]
    for at in range(len(down) - 2):
        twice = level[at + 1] + level[at + 1]
        curve = xx * (level[at] + level[at + 2] - twice) + yy * (up[at + 1] + down[at + 1] - twice)
        curve += xy * (down[at + 2] + up[at] - down[at] - up[at + 2])
        slope = dx * (level[at + 2] - level[at]) + dy * (down[at + 1] - up[at + 1])
        result[at] = (curve - abs(slope)) * seen[at]
