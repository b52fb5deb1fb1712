"""Chooses whom a visit's probes are compared with."""

from collections.abc import Sequence

import numpy as np

from edged.recognition.gallery import Gallery
from edged.recognition.index import SHORTLIST
from edged.recognition.parallel import map_in_parallel
from edged.recognition.probe import Probe

EXHAUSTIVE_PEOPLE = 500  # with one trait; several make up for each other's shortlists
_FINALISTS = 16  # of each shortlist, who are then compared under every other method too


def candidates(gallery: Gallery, probes: Sequence[Probe], everyone: bool) -> Sequence[str]:
    """Returns the people to compare with: all of a small gallery, or else the finalists."""
    traits = {probe.traits for probe in probes}
    if everyone or len(gallery.people) * len(traits) <= EXHAUSTIVE_PEOPLE:
        return sorted(gallery.people)
    return finalists(probes)


def finalists(probes: Sequence[Probe], shortlisted: int = SHORTLIST) -> list[str]:
    """Returns the people who score best on any probe's shortlist."""

    def best(probe: Probe) -> list[str]:
        shortlist = probe.index.shortlist(probe.entry, shortlisted)
        order = np.argsort(-probe.scores(shortlist), kind="stable")
        return [shortlist[at] for at in order[:_FINALISTS]]

    return sorted({person for each in map_in_parallel(best, probes) for person in each})


def reachable(gallery: Gallery, probes: Sequence[Probe]) -> int:
    """Returns a bound on how many people a stranger could be taken for, shortlisted or not."""
    sizes = {probe.index.configured.stamp: len(probe.index.people) for probe in probes}
    return min(sum(sizes.values()), len(gallery.people))
