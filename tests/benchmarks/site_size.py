"""Plots how the share of residents admitted changes as a site grows.

    python -m tests.benchmarks.site_size PROTOCOLS --plot FILE.svg

The same residents and strangers visit at every size, and each line is one order of enrolment. The
sizes lie close on both sides of each point at which fitting or searching changes its method.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from edged.evaluation.rates import rate
from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.gallery import Gallery
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.matchers.vector import vector_features
from tests.benchmarks.recorded import recorded
from tests.benchmarks.stranger_rate import DEFAULT, Tally, count, header, row
from tests.rig import vectors

RATES = (0.1, 0.01, DEFAULT)
ORDERS = 3
SKELETON_SIZES = (20, 30, 45, 60, 75, 90, 99, 100, 101, 112)
VECTOR_SIZES = (40, 99, 101, 200, 300, 301, 500, 501, 1100, 1101, 2200, 2201)
VECTOR_NOISE = 0.55  # so that many are near the threshold, where a step would show
VECTOR_VISITS, VECTOR_STRANGERS = 200, 400


def grown(methods, enrolled, order, sizes, visits):
    """Yields the tally of the visits at each size."""
    for size in sizes:
        tally = Tally(RATES)
        tally.visit(Gallery.fit(methods, {p: enrolled[p] for p in order[:size]}), visits)
        yield tally


def skeletons(folder, turn):
    methods = Catalog({}).gallery_methods([Trait.SKELETON])
    data, random = recorded(folder / "skeleton-large.csv", methods), np.random.default_rng(turn)
    visitors = sorted({person for person, _ in data.visits} & data.enrolled.keys())
    first = random.permutation(visitors)[: SKELETON_SIZES[0]].tolist()
    rest = random.permutation(sorted(data.enrolled.keys() - first)).tolist()
    visits = [visit for visit in data.visits if visit[0] not in rest]
    return grown(methods, data.enrolled, first + rest, SKELETON_SIZES, visits)


def simulated(_, turn):
    configured, first = vectors.method(), turn * VECTOR_SIZES[-1]
    SHIPPED[configured.label] = vectors.NORMS

    def visit(seed, number):
        return vector_features(vectors.vector(seed, number, noise=VECTOR_NOISE), 1)

    seeds = range(first, first + VECTOR_SIZES[-1])
    enrolled = {f"p{s}": {configured.stamp: [visit(s, 0), visit(s, 1)]} for s in seeds}
    own = [(first + at % VECTOR_SIZES[0], 2 + at) for at in range(VECTOR_VISITS)]
    others = [(vectors.STRANGER + first + at, 0) for at in range(VECTOR_STRANGERS)]
    visits = [(f"p{seed}", {configured.stamp: visit(seed, n)}) for seed, n in own + others]
    return grown([configured], enrolled, list(enrolled), VECTOR_SIZES, visits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocols", type=Path)
    parser.add_argument("--plot", type=Path, required=True)
    options, figure = parser.parse_args(), Figure((10, 3.8), layout="constrained")
    panels = [
        ("Recorded skeletons, 3 s clips", skeletons, SKELETON_SIZES, "linear"),
        ("Simulated vectors", simulated, VECTOR_SIZES, "log"),
    ]
    for axes, (title, tallies_of, sizes, scale) in zip(figure.subplots(1, 2), panels, strict=True):
        orders = [list(tallies_of(options.protocols, turn)) for turn in range(ORDERS)]
        shares = [[100 * rate(t.residents[DEFAULT]).value for t in each] for each in orders]
        header(title, "Admitted, %", *(f"Strangers at {each:g}" for each in RATES))
        for at, size in enumerate(sizes):
            strangers = [[v for each in orders for v in each[at].strangers[r]] for r in RATES]
            row(size, " ".join(f"{each[at]:.0f}" for each in shares), *map(count, strangers))
        axes.plot(sizes, np.transpose(shares), ".-")
        axes.set(title=title, xscale=scale, ylim=(0, 100))
        axes.set(xlabel="people enrolled", ylabel="residents admitted, %")
    figure.savefig(options.plot)


if __name__ == "__main__":
    main()
