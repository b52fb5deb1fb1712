"""Linear maps learnt from a gallery: PCA, FLDA and within-person whitening.

Each takes vectors as rows and their people as labels 0, 1, 2…, and accepts a single row.
"""

from dataclasses import dataclass

import numpy as np

from edged.vision.arrays import Array

_NEGLIGIBLE_VARIANCE = 1e-9  # as a share of the largest


@dataclass(frozen=True)
class Subspace:
    """Coordinates along `axes`; or, given `damping`, the whole space shrunk along those axes."""

    mean: Array
    axes: Array  # (dimensions, k)
    damping: Array | None = None

    def project(self, vectors: Array) -> Array:
        centred = vectors - self.mean
        along: Array = centred @ self.axes
        if self.damping is None:
            return along
        damped: Array = centred - (along * self.damping) @ self.axes.T
        return damped


def principal_axes(rows: Array, most: int | None = None) -> tuple[Array, Array]:
    """Orthonormal axes (as columns) and the sum of squares along each, largest first."""
    rows = rows.astype(np.float64)
    few_rows = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if few_rows else rows.T @ rows)
    floor = max(squares.max(initial=0) * _NEGLIGIBLE_VARIANCE, 1e-20)
    kept = np.flatnonzero(squares > floor)[::-1][:most]
    squares, vectors = squares[kept], vectors[:, kept]
    return (rows.T @ vectors / np.sqrt(squares) if few_rows else vectors), squares


def unchanged(rows: Array, labels: Array) -> Subspace:
    """The fixed metric: learns nothing."""
    dimensions = rows.shape[1]
    return _subspace(np.zeros(dimensions), np.zeros((dimensions, 0)), np.zeros(0))


def pca(rows: Array, labels: Array, *, components: int) -> Subspace:
    mean = rows.mean(axis=0, dtype=np.float64)
    return _subspace(mean, principal_axes(rows - mean, components)[0])


def whitening(rows: Array, labels: Array, *, floor: float, most: int = 256) -> Subspace:
    """Shrinks the directions in which one person's own rows vary, and keeps all others.

    `floor` is the within-person variance, in the rows' units, that every direction is assumed to
    have. It is fixed, so that a gallery of one has the same scale as a large one.
    """
    means = _person_means(rows, labels)
    axes, squares = principal_axes(rows - means[labels], most)
    variances = squares / max(len(rows) - len(means), 1)
    return _subspace(means.mean(axis=0), axes, 1 - np.sqrt(floor / (floor + variances)))


def flda(rows: Array, labels: Array, *, components: int, shrinkage: float) -> Subspace:
    """Fisher's discriminants within the first PCA `components`, at unit within-person spread.

    `shrinkage` is added to the within-person variances, as a share of the mean total variance.
    """
    reduced = pca(rows, labels, components=components)
    scores = reduced.project(rows).astype(np.float64)
    means = _person_means(scores, labels)
    if len(means) < 2 or not scores.shape[1]:
        return reduced
    residuals = scores - means[labels]
    within = residuals.T @ residuals / max(len(rows) - len(means), 1)
    variances, axes = np.linalg.eigh(within)
    whiten = axes / np.sqrt(np.maximum(variances, 0) + shrinkage * scores.var(axis=0).mean())
    weights = np.sqrt(np.bincount(labels))[:, np.newaxis]
    discriminants, _ = principal_axes(weights * means @ whiten, len(means) - 1)
    return _subspace(reduced.mean, reduced.axes @ whiten @ discriminants)


def _person_means(rows: Array, labels: Array) -> Array:
    counts = np.bincount(labels)
    starts = np.cumsum(counts) - counts
    sums = np.add.reduceat(rows[np.argsort(labels, kind="stable")], starts, dtype=np.float64)
    means: Array = sums / counts[:, np.newaxis]
    return means


def _subspace(mean: Array, axes: Array, damping: Array | None = None) -> Subspace:
    return Subspace(
        mean.astype(np.float32),
        np.ascontiguousarray(axes, np.float32),
        None if damping is None else damping.astype(np.float32),
    )
