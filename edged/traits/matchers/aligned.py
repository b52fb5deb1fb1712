"""Matches roughly aligned images, after the shift, turn and zoom that suit each pair best.

So small a move changes an image almost linearly (Simard's tangent distance), and so the best one
is the solution of four linear equations rather than of a search.
"""

from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Model, Template
from edged.traits.matchers.centred import CentredMatcher, CentredModel, means_by_kind
from edged.traits.trace import Trace
from edged.vision.arrays import Array

_STIFFNESS = 1e-3  # the cost of a move of one pixel, as a squared distance between unit images


@dataclass(frozen=True)
class AlignedMatcher(CentredMatcher):
    """Matches rows that are images of `shape`, at unit length."""

    shape: tuple[int, int]

    def restore(self, arrays: Arrays) -> Model:
        return AlignedModel(self.spread, arrays, self.shape)


@dataclass(frozen=True)
class AlignedModel(CentredModel):
    shape: tuple[int, int]

    def project(self, template: Template) -> Entry:
        return {**super().project(template), "images": means_by_kind(template)[0].astype("f2")}

    def probe_row(self, probe: Entry, at: int, rows: Array) -> Array:
        image = probe["images"][at].astype(np.float32)
        offset = self.space.project(image[np.newaxis])
        tangents = self.space.project(_tangents(image.reshape(self.shape)) + self.space.mean)
        # The entries are scaled, so they are brought to the probe's own scale to fit the move.
        scale = np.linalg.norm(offset) / max(float(np.linalg.norm(probe["rows"][at])), 1e-6)
        resistance = tangents @ tangents.T + _STIFFNESS * np.eye(len(tangents), dtype=np.float32)
        moves = (rows * scale - offset) @ np.linalg.solve(resistance, tangents).T
        return self.scaled(offset + moves @ tangents)

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        images = [*probe["images"], *entry["images"]]
        trace.picture(
            "probe, then enrolled", lambda: np.hstack([each.reshape(self.shape) for each in images])
        )


def _tangents(image: Array) -> Array:
    """Returns how the image changes with a shift each way, a turn and a zoom, of a pixel each."""
    down, across = np.gradient(image)
    middle = (np.array(image.shape, np.float32)[:, np.newaxis, np.newaxis] - 1) / 2
    y, x = (np.indices(image.shape, np.float32) - middle) / (max(image.shape) / 4)
    return np.stack([across, down, across * y - down * x, across * x + down * y]).reshape(4, -1)
