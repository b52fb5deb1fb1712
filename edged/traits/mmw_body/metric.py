"""What the default method learns from a site's gallery: which differences tell people apart."""

import numpy as np

from edged.traits.mmw_body import parameters as tuned
from edged.vision.arrays import Array
from edged.vision.subspace import Subspace, principal_axes, whitening


def learn_metric(rows: Array, labels: Array, *, rows_per_scan: int = 1) -> Subspace:
    """Damps what varies within a person, then evens out what varies between people.

    A person's rows are together.
    """
    within = whitening(rows, labels, floor=tuned.WITHIN_FLOOR)
    counts = np.bincount(labels)
    others, repeats = len(counts) - 1, len(rows) // rows_per_scan - len(counts)
    centres = np.add.reduceat(rows, np.cumsum(counts) - counts) / counts[:, np.newaxis]
    whitened = within.project(centres)
    axes, squares = principal_axes(whitened, tuned.SHAPE_AXES)
    # Without repeated scans, differences of pose would be learnt as differences between people.
    evidence = min(others, repeats)
    if not evidence or not squares.size:
        return within

    trust = evidence**2 / (evidence**2 + tuned.HALF_TRUSTED_PEOPLE**2)
    along = 1 - trust * (
        1 - np.sqrt(tuned.BETWEEN_CEILING / (tuned.BETWEEN_CEILING + squares / others))
    )
    beyond = 1 - trust * (1 - tuned.BEYOND_SHAPE)
    first = within.project(within.mean + np.eye(rows.shape[1]))
    both = beyond * first + (first @ axes * (along - beyond)) @ axes.T

    # People stay as far apart as before, so strangers score alike at every size of gallery.
    spread = centres - within.mean
    both *= np.linalg.norm(spread) / np.linalg.norm(spread @ both)
    return Subspace(within.mean, both.astype(np.float32))
