"""Lays out the pictures that methods drew of their steps on one sheet."""

import math
import textwrap
from collections.abc import Sequence

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.drawing import canvas

_TILE_PX = 400
_MARGIN_PX = 10
_LINE_PX = 20
_TITLE_LINES = 2
_TITLE_CHARACTERS = 42  # on a line of a tile
_MOST_COLUMNS = 4
_PAPER, _INK = (40, 40, 40), (240, 240, 240)


def explanation_png(pictures: Sequence[tuple[str, Array]]) -> bytes:
    """Returns a PNG of the pictures, numbered and titled, in reading order."""
    tiles = [_tile(f"{at}. {title}", picture) for at, (title, picture) in enumerate(pictures, 1)]
    tiles = tiles or [_tile("No step was drawn", np.zeros((0, 0)))]
    rows = math.ceil(len(tiles) / _MOST_COLUMNS)
    columns = math.ceil(len(tiles) / rows)
    tiles += [np.full_like(tiles[0], _PAPER)] * (rows * columns - len(tiles))
    sheet = np.vstack([np.hstack(tiles[at : at + columns]) for at in range(0, len(tiles), columns)])
    return cv2.imencode(".png", cv2.cvtColor(sheet, cv2.COLOR_RGB2BGR))[1].tobytes()


def _tile(title: str, picture: Array) -> Array:
    top = _MARGIN_PX + _TITLE_LINES * _LINE_PX
    tile = np.full((top + _TILE_PX + _MARGIN_PX, _TILE_PX + 2 * _MARGIN_PX, 3), _PAPER, np.uint8)
    lines = textwrap.wrap(title, _TITLE_CHARACTERS, max_lines=_TITLE_LINES, placeholder="...")
    for at, line in enumerate(lines, 1 + _TITLE_LINES - len(lines)):
        origin = (_MARGIN_PX, at * _LINE_PX)
        cv2.putText(tile, line, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK, 1, cv2.LINE_AA)
    if picture.size:
        fitted = _fitted(canvas(picture))
        height, width = fitted.shape[:2]
        tile[top : top + height, _MARGIN_PX : _MARGIN_PX + width] = fitted
    return tile


def _fitted(picture: Array) -> Array:
    scale = _TILE_PX / max(picture.shape[:2])
    height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
    # Averaging keeps one-pixel lines when shrinking; a small picture shows its true pixels.
    smoothing = cv2.INTER_AREA if scale < 1 else cv2.INTER_NEAREST
    return cv2.resize(picture, (width, height), interpolation=smoothing)
