"""Matches walks band by band from head to feet, so that a bag or a coat spoils only some bands.

Each band is compared in two ways. The learnt comparison takes the direction in which the band
departs from the gallery's average walker. The plain one takes its departure from its own smoothed
self, and so works in a gallery of one. Its share of the score falls as people are added, and
strangers' best scores stay about the same throughout.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.gait import parameters as params
from edged.traits.matchers.centred import code_axes, joined_rows, means_by_kind
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.subspace import whitening

_VIEWS = (0, 1)  # from the front and in profile, which never match each other
_GRID = (*params.CELLS, params.DIRECTIONS)
_BAND_VALUES = int(np.prod(_GRID)) // params.BANDS
_UNIT = 127  # the length of a band in an entry's signed bytes
_LEAST_GAP = 0.01  # between a cosine and 1; keeps the score of a repeated sample finite
_PICTURE_PX = 12  # to a cell's width


class BandMatcher:
    """Learns each view's average walker, and how its bands vary within and between people."""

    def combine(self, features: Sequence[Features]) -> Template:
        return joined_rows(features)

    def fit(self, people: Sequence[Template]) -> Model:
        learnt = {
            f"{name}{view}": array
            for view in _VIEWS
            for name, array in _learn_view(people, view).items()
        }
        learnt["people"] = np.array([len(people)])
        model = BandModel(learnt)
        rows = np.stack([_code_row(model.project(person)) for person in people])
        return BandModel(learnt | {"code_axes": code_axes(rows)})

    def restore(self, arrays: Arrays) -> Model:
        return BandModel(arrays)


@dataclass(frozen=True)
class BandModel(Model):
    learnt: Arrays

    def project(self, template: Template) -> Entry:
        means, views = means_by_kind(template)
        bands = [
            (self._learnt_bands(cells, view), _bands(_relief(cells)))
            for cells, view in zip(means.reshape(-1, *_GRID), views, strict=True)
        ]
        levels = np.rint(_UNIT * unit_length(np.array(bands))).astype(np.int8)
        return {"bands": levels, "views": views}

    def _learnt_bands(self, cells: Array, view: int) -> Array:
        if f"average{view}" not in self.learnt:
            return _bands(cells)
        average, usual, maps = (
            self.learnt[f"{name}{view}"] for name in ("average", "usual", "maps")
        )
        bands = _bands(_uncovered(cells - average, usual))
        return np.asarray(bands[:, np.newaxis] @ maps)[:, 0]

    def code(self, entry: Entry) -> Array:
        return unit_length(_code_row(entry) @ self.learnt["code_axes"])

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        bands, views = (
            np.concatenate([each[key] for each in entries]) for key in ("bands", "views")
        )
        scores = [
            np.where(views == view, self._band_scores(own, view, bands).mean(axis=1), 0)
            for own, view in zip(probe["bands"], probe["views"], strict=True)
        ]
        counts = [len(entry["views"]) for entry in entries]
        return np.maximum.reduceat(np.max(scores, axis=0), np.cumsum(counts) - counts)

    def _band_scores(self, probe: Array, view: int, others: Array) -> Array:
        """Returns a score for each band of each of the others. Strangers score about 0."""
        cosines = np.einsum("nwbv,wbv->wnb", others, probe / np.float32(_UNIT**2))
        learnt, plain = -np.log(np.maximum(1 - cosines, _LEAST_GAP))
        offset, factor = params.PLAIN_STRANGERS
        people = self.learnt.get(f"people{view}", np.zeros(1)).item()
        share = max(1 / max(people, 1), params.LEAST_PLAIN_SHARE)
        # Calibration goes by the whole gallery, but a view's few people have a wider tail.
        margin = params.RARE_VIEW_MARGIN * (1 - people / self.learnt["people"].item())
        return np.asarray((1 - share) * learnt + share * factor * (plain - offset) - margin)

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        view = probe["views"][0]
        alike = entry["bands"][entry["views"] == view]
        if len(alike):
            scores = self._band_scores(probe["bands"][0], view, alike).T.clip(0, 1)
            block = np.ones((_PICTURE_PX, 4 * _PICTURE_PX))
            trace.picture("agreement, from head to feet", lambda: np.kron(scores, block))

    def arrays(self) -> Arrays:
        return self.learnt


def _learn_view(people: Sequence[Template], view: int) -> Arrays:
    """Returns what the people who were enrolled in this view teach, which may be nothing."""
    walkers = [
        {name: person[name][chosen] for name in ("rows", "kinds")}
        for person in people
        if (chosen := person["kinds"][:, 0] == view).any()
    ]
    if not walkers:
        return {}
    means = np.concatenate([means_by_kind(each)[0] for each in walkers]).reshape(-1, *_GRID)
    average = means.mean(axis=0)
    usual = np.square(means - average).sum(axis=-1).mean(axis=0)
    usual += usual.mean() + 1  # cells that nobody reaches must not seem covered by a trifle
    offsets = np.stack([_bands(_uncovered(each - average, usual)) for each in means], axis=1)
    rows = np.concatenate([each["rows"] for each in walkers]).reshape(-1, *offsets.shape[::2])
    labels = np.repeat(np.arange(len(walkers)), [len(each["rows"]) for each in walkers])
    maps = np.stack([_band_map(rows[:, at], labels, band) for at, band in enumerate(offsets)])
    return {"average": average, "usual": usual, "maps": maps, "people": np.array([len(walkers)])}


def _band_map(rows: Array, labels: Array, offsets: Array) -> Array:
    """Returns a matrix that damps what varies within a person, then what many people share."""
    within = _damping(rows, labels, params.WITHIN_FLOOR * params.LEVELS**2)
    floor = params.BETWEEN_FLOOR / min(len(offsets), params.BETWEEN_ROWS)
    directions = unit_length(offsets @ within)
    # With their opposites they have no mean, which would be left undamped and match strangers.
    both = np.concatenate([directions, -directions])
    between = _damping(both, np.zeros(len(both), int), floor)
    return np.asarray(within @ between)


def _damping(rows: Array, labels: Array, floor: float) -> Array:
    space = whitening(rows, labels, floor=floor)
    return space.project(np.eye(_BAND_VALUES, dtype=np.float32) + space.mean)


def _uncovered(offsets: Array, usual: Array) -> Array:
    """Fades the cells that lie furthest from the average walker, as those under a bag do."""
    departures = np.square(offsets).sum(axis=-1) / usual
    limit = params.COVERED * departures.mean() + 1e-9
    return np.asarray(offsets / (1 + np.square(departures / limit))[..., np.newaxis])


def _relief(cells: Array) -> Array:
    """Returns how each value stands out from those of the next heights and directions."""
    for axis in (0, 2):
        cells = cells - (np.roll(cells, 1, axis) + np.roll(cells, -1, axis)) / 2
    return cells


def _bands(cells: Array) -> Array:
    return cells.reshape(params.BANDS, _BAND_VALUES)


def _code_row(entry: Entry) -> Array:
    return np.asarray(entry["bands"][:, 0].mean(axis=0, dtype=np.float32).ravel())
