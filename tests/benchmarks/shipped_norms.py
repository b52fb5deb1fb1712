"""Measures the norms that the package ships, and rewrites their files.

    python -m tests.benchmarks.shipped_norms PROTOCOLS [LABEL...]

Run it whenever a method's scores change. A LABEL is `retina/default`, or a pattern such as
`*/default`; other methods keep their rows. Where a trait has several protocols, each size of
gallery takes the worst of their tails. The protocols in `LEFT_OUT` are kept for checking the norms.
"""

import re
import sys
import tomllib
from dataclasses import astuple, replace
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from edged.evaluation.protocol import read_protocol
from edged.recognition.calibration import shipped
from edged.recognition.calibration.calibration import UNSEEN_BEND
from edged.recognition.calibration.norms import LOW_QUANTILE, Norms
from edged.recognition.calibration.tail import KNEE, Tail
from edged.recognition.calibration.trials import Trial, genuine_trial
from edged.records.trait import Trait
from edged.traits.catalog import Catalog, ConfiguredMethod, spec_of
from tests.benchmarks.recorded import recorded

LEFT_OUT = (
    *("depth-face-poses", "gait-bag", "gait-speed", "skeleton-large", "skeleton-views"),
    *("thermal-days", "week-*"),
)
SIZES = (1, 2, 3, 4, 6, 8, 16, 48)  # close where each person more changes what a model learns
# A tail is widened by this over the number of people measured, which is the root of their pairs.
MARGIN = 2.0
# Without these further factors, small galleries of the people left out only just kept the promise.
SMALL, SMALL_MARGIN = 8, {"skeleton/default": 1.1, "depth_face/default": 1.06}
# Each size and protocol gets (about so many pairs, least galleries, most galleries). The tail of
# a small gallery comes mostly from the few galleries that hold a very ordinary person.
EFFORT = {"default": (16_000, 6, 80)}
OTHER_EFFORT = (1500, 2, 10)
MOST_STRANGERS = 60  # probes a gallery
AMPLE = 8.0  # a z-score that opens the door at any rate and size of gallery in use
Z_SCORES = np.linspace(KNEE, 4.5, 8)


def every_method():
    for trait in Trait:
        spec = spec_of(trait)
        yield from (ConfiguredMethod(method) for method in spec.methods(spec.settings()))
    joint = Catalog({}, "dswt").gallery_methods([Trait.GAIT, Trait.FOOT_PRESSURE])
    yield joint[0]


class GalleryTrials:
    """Tries random galleries of one size from one protocol, with everyone else as strangers."""

    def __init__(self, configured, data, size):
        method, stamp, random = configured.method, configured.stamp, np.random.default_rng(size)
        people = {person: each[stamp] for person, each in data.enrolled.items()}
        probes = {}
        for person, features in data.visits:
            if features:
                probes.setdefault(person, []).append(features[stamp])
        self.people = len(people.keys() | probes.keys())
        self.strangers, self.residents, self.enrolments = [], [], []
        pairs, *galleries = EFFORT.get(method.name, OTHER_EFFORT)
        waiting = []
        turns = np.clip(pairs // (size * MOST_STRANGERS), *galleries)
        # Galleries of one or two need more visitors each, or too few pairs show their tail.
        visitors = max(MOST_STRANGERS, pairs // (size * turns))
        for turn in range(turns):
            if len(waiting) < size:
                waiting = random.permutation(sorted(people)).tolist()
            gallery = {person: people[person] for person in waiting[:size]}
            waiting = waiting[size:]
            others = [
                (person, sample)
                for source in (people, probes)
                for person, samples in source.items()
                for sample in samples
                if person not in gallery
            ]
            strangers = {}
            for at in random.permutation(len(others))[:visitors]:
                strangers.setdefault(others[at][0], []).append(others[at][1])
            newcomers = {person: people[person] for person in strangers if person in people}
            newcomers = dict(list(newcomers.items())[:2])
            model = method.fit([method.combine(each) for each in gallery.values()])
            self.strangers.append(Trial.of(method, model, size, gallery, strangers, newcomers))
            most = max(24 // size, 1)
            if own := {p: _some(random, probes[p], most) for p in gallery if p in probes}:
                self.residents.append(Trial.of(method, model, size, gallery, own, {}))
            if turn % 3 == 0 and (trial := genuine_trial(method, gallery, turn % 2)):
                self.enrolments.append(trial)


def measure(configured, protocols):
    most = max(len(data.enrolled) for data in protocols)
    sizes = [size for size in SIZES if 1.4 * size < most] + [
        min(most - max(most // 8, 1), SIZES[-1])
    ]
    for size in dict.fromkeys(sizes):
        tried = [GalleryTrials(configured, d, size) for d in protocols if len(d.enrolled) > size]
        yield (size, *astuple(_norms(tried, configured, size)))


def _norms(tried, configured, size):
    level = Norms.of_impostors([trial for each in tried for trial in each.strangers])
    each_own = [Norms.of_impostors(each.strangers, level) for each in tried]
    tails = [
        norms.tail.widened(1 + MARGIN / each.people)
        for norms, each in zip(each_own, tried, strict=True)
    ]
    worst = np.max([tail.scores(Z_SCORES) for tail in tails], axis=0)
    tail = Tail.through(max(tail.median for tail in tails), Z_SCORES, worst)
    tail = tail.reaching(Z_SCORES[-1], worst[-1])
    tail = _with_look_alikes(tail, configured.method.name == "default", size)
    tail = tail.widened(SMALL_MARGIN.get(configured.label, 1) if size <= SMALL else 1)
    norms = Norms(
        level.impostor_mean, *astuple(tail), max(each.newcomer_penalty for each in each_own)
    )

    def genuine(trials):
        return np.concatenate([norms.trial_z_scores(trial)[trial.is_genuine] for trial in trials])

    # Separation that residents do not need is spent on a heavier tail.
    genuine_p02 = np.quantile(genuine(t for each in tried for t in each.residents), LOW_QUANTILE)
    if genuine_p02 > AMPLE:
        norms = replace(norms, bend=tail.reaching(AMPLE, float(tail.scores(genuine_p02))).bend)

    visits = [genuine(each.residents) for each in tried]
    enrolments = [genuine(each.enrolments) for each in tried if each.enrolments]
    return replace(
        norms,
        genuine_median=np.mean([np.median(each) for each in visits]),
        genuine_p02=np.quantile(np.concatenate(visits), LOW_QUANTILE),
        enrolment_p02=min(np.quantile(each, LOW_QUANTILE) for each in enrolments or visits),
    )


def _with_look_alikes(tail, is_default, size):
    """Returns the tail with room for a pair of other people, more alike than any measured.

    The papers' methods see few dimensions, where such pairs are common. Their tails only seem to
    flatten, because the few dozen people measured hold none.
    """
    if is_default:
        # The largest galleries admitted a tenth of the strangers promised, and need no more.
        least = UNSEEN_BEND * tail.slope if size <= SIZES[-2] else 0
        return replace(tail, bend=max(tail.bend, least))
    slope = max(tail.slope, tail.spread)
    return replace(tail, slope=slope, bend=max(tail.bend, 2 * UNSEEN_BEND * slope))


def _some(random, samples, count):
    return [samples[at] for at in random.permutation(len(samples))[:count]]


def write(label, version, rows):
    trait = re.split("[+/]", label)[0]
    path = Path(shipped.__file__).with_name(f"{trait}.toml")
    tables = tomllib.loads(path.read_text()) if path.exists() else {}
    lines = []
    for name, table in sorted((tables | {label: {"version": version, "rows": rows}}).items()):
        lines += [f'["{name}"]', f"version = {table['version']}", "rows = ["]
        lines += [f"    [{', '.join(f'{value:.4g}' for value in row)}]," for row in table["rows"]]
        lines += ["]", ""]
    path.write_text("\n".join(lines))


def main(folder, *patterns):
    traits = {
        path: read_protocol(path).traits
        for path in sorted(Path(folder).glob("*.csv"))
        if not any(fnmatch(path.stem, pattern) for pattern in LEFT_OUT)
    }
    for configured in every_method():
        paths = [path for path, each in traits.items() if each == set(configured.method.traits)]
        if paths and any(fnmatch(configured.label, pattern) for pattern in patterns or "*"):
            rows = list(measure(configured, [recorded(path, [configured]) for path in paths]))
            write(configured.label, configured.method.version, rows)
            print(configured.label, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
