"""Compares the promised stranger rate with the observed one, beside the residents admitted.

    python -m tests.benchmarks.stranger_rate --protocols FOLDER [--only NAME...] [--left-out] \
        --simulated TRAIT... [--people 10 100 1000 10000] [--strangers 10000] --plot FILE.svg

Prints Markdown tables. Intervals are 95%, and allow for one person's attempts being alike.
With --left-out, each protocol is judged by norms measured on the other sets of its trait alone.
Protocols that have no other set are skipped.
"""

import argparse
import functools
import itertools
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from edged.evaluation.protocol import read_protocol
from edged.evaluation.rates import rate
from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.gallery import Gallery
from edged.recognition.probe import Probe
from edged.recognition.recognise import decide
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.trace import NO_TRACE
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson
from tests.benchmarks.recorded import recorded, set_of
from tests.benchmarks.shipped_norms import measure, protocols_of

DEFAULT = 0.001
RECORDED_RATES = (0.1, 0.01, DEFAULT)
SIMULATED_RATES = (*RECORDED_RATES, 0.0001)
ROTATIONS = 4
CUTS = {  # the sizes of the galleries, and the samples kept of each person
    "1 person": ([1] * 6, None),
    "2 people": ([2] * 6, None),
    "5 people": ([5] * 6, None),
    "1, 2 or 5, one sample each": ([1, 2, 5] * 3, 1),
}
MOST_VISITS_A_CUT = 50  # of each kind, at each gallery
SIMULATED_VISITORS = 200  # residents
FIRST_STRANGER = 1_000_000  # a seed


class Tally:
    """Collects (person, events, trials) at each promised rate, as `rate` takes them."""

    def __init__(self, rates):
        self.settings = {each: RecognitionSettings(stranger_admit_rate=each) for each in rates}
        self.strangers, self.residents, self.mistaken = (defaultdict(list) for _ in range(3))

    def visit(self, gallery, visits, source=""):
        for person, features in visits:
            indexes = gallery.indexes
            probes = [Probe(indexes[s], each) for s, each in features.items() if s in indexes]
            score = np.inf if probes else 0
            for promised, settings in self.settings.items():
                named = None
                if score >= settings.threshold:  # the score is the same at every rate
                    verdict = decide(gallery, probes, settings)
                    named, score = verdict.person, verdict.fused_score
                if person in gallery.people:
                    self.residents[promised].append((source + person, named == person, 1))
                    self.mistaken[promised].append(
                        (source + person, named not in (None, person), 1)
                    )
                else:
                    self.strangers[promised].append((source + person, named is not None, 1))

    def add(self, other):
        for promised in self.settings:
            self.strangers[promised] += other.strangers[promised]
            self.residents[promised] += other.residents[promised]
            self.mistaken[promised] += other.mistaken[promised]


def share(tallies):
    found = rate(tallies)
    return f"{100 * found.value:.0f} ({100 * found.low:.0f}–{100 * found.high:.0f})"


def count(tallies):
    found = rate(tallies)
    return f"{found.count}/{found.total}"


def interval(tallies):
    found = rate(tallies)
    value, low, high = (f"{100 * each:.2g}" for each in (found.value, found.low, found.high))
    return f"{count(tallies)} = {value}% ({low}–{high})"


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def on_protocol(path):
    methods = Catalog({}).gallery_methods(read_protocol(path).traits)
    data, random = recorded(path, methods), np.random.default_rng(0)
    names = sorted(data.enrolled)

    def gallery_of(people, samples=None):
        kept = {p: {s: each[:samples] for s, each in data.enrolled[p].items()} for p in people}
        return Gallery.fit(methods, kept)

    tallies = {"as listed": Tally([DEFAULT]), "rotated": Tally(RECORDED_RATES)}
    tallies["as listed"].visit(gallery_of(names), data.visits, data.name)
    for turn in range(ROTATIONS):
        gallery = gallery_of(sorted(set(names) - set(names[turn::ROTATIONS])))
        strangers = [visit for visit in data.visits if visit[0] not in gallery.people]
        tallies["rotated"].visit(gallery, strangers, data.name)
    for cut, (sizes, samples) in CUTS.items():
        tally = tallies[cut] = Tally(RECORDED_RATES)
        waiting = itertools.cycle(random.permutation(names).tolist())
        for size in sizes:
            people = list(itertools.islice(waiting, size))
            gallery = gallery_of(people, samples)
            visits = [data.visits[at] for at in random.permutation(len(data.visits))]
            for is_resident in (True, False):
                kind = [visit for visit in visits if (visit[0] in people) == is_resident]
                tally.visit(gallery, kind[:MOST_VISITS_A_CUT], data.name)
    return tallies


def left_out(paths):
    """Yields each protocol while the shipped norms are replaced by those of the other sets."""
    for path in paths:
        configured, *more = Catalog({}).gallery_methods(read_protocol(path).traits)
        others = [p for p in protocols_of(configured, path.parent) if set_of(p) != set_of(path)]
        if others and not more:
            rows = measure(configured, [recorded(each, [configured]) for each in others])
            SHIPPED[configured.label] = (configured.method.version, rows)
            yield path


def on_recordings(paths):
    pooled = {}
    header("Protocol", "Admitted, %", "Wrong", *CUTS, "Rotated: 0.1", "0.01", "0.001")
    for path in paths:
        tallies = on_protocol(path)
        listed = tallies["as listed"]
        row(
            path.stem,
            share(listed.residents[DEFAULT]),
            count(listed.strangers[DEFAULT] + listed.mistaken[DEFAULT]),
            *(
                f"{100 * rate(tallies[cut].residents[DEFAULT]).value:.0f}%,"
                f" {count(tallies[cut].strangers[DEFAULT])}"
                for cut in CUTS
            ),
            *(count(tallies["rotated"].strangers[each]) for each in RECORDED_RATES),
        )
        for name, tally in tallies.items():
            pooled.setdefault(name, Tally(tally.settings)).add(tally)
    listed = pooled.pop("as listed")
    print("\nAll attempts as listed, wrong:", end=" ")
    print(interval(listed.strangers[DEFAULT] + listed.mistaken[DEFAULT]))
    header("Galleries", *(f"Promised {100 * each:g}%" for each in RECORDED_RATES))
    for name, tally in pooled.items():
        row(name, *(interval(tally.strangers[each]) for each in RECORDED_RATES))
    return pooled


def on_simulation(traits, sizes, strangers):
    methods = Catalog({}).gallery_methods(traits)

    @functools.cache
    def features(seed, visit):
        person, found = SimulatedPerson.from_seed(seed), {}
        samples = {trait: Sample(trait, capture(trait, person, visit)) for trait in traits}
        for configured in methods:
            with suppress(Unusable):
                found[configured.stamp] = configured.method.extract(samples, NO_TRACE)
        return found

    def enrolment(seed):
        visits = [features(seed, visit) for visit in (0, 1)]
        return {m.stamp: [each[m.stamp] for each in visits if m.stamp in each] for m in methods}

    tallies = {}
    header("People", "Admitted, %", *(f"Promised {100 * each:g}%" for each in SIMULATED_RATES))
    for size in sizes:
        gallery = Gallery.fit(methods, {str(seed): enrolment(seed) for seed in range(size)})
        tally = tallies[f"{size:,} people"] = Tally(SIMULATED_RATES)
        own = [(seed % size, 2 + seed // size) for seed in range(SIMULATED_VISITORS)]
        others = [(FIRST_STRANGER + seed, 0) for seed in range(strangers)]
        tally.visit(gallery, ((str(seed), features(seed, visit)) for seed, visit in own + others))
        observed = (interval(tally.strangers[each]) for each in SIMULATED_RATES)
        row(f"{size:,}", share(tally.residents[DEFAULT]), *observed)
    return tallies


def plot(panels, path):
    """Plots observed against promised rates. With no wrong admission only the interval shows."""
    figure = Figure((5 * len(panels), 4.5), layout="constrained")
    for axes, (title, tallies) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        for at, (name, tally) in enumerate(tallies.items()):
            promised = np.array(list(tally.settings)) * 1.08 ** (at - len(tallies) / 2)
            found = [rate(tally.strangers[each]) for each in tally.settings]
            value, low, high = np.array([(e.value, e.low, e.high) for e in found]).T
            axes.plot(promised[value > 0], value[value > 0], "o", color=f"C{at}", label=name)
            axes.vlines(promised, np.maximum(low, 1e-6), high, color=f"C{at}")
        axes.plot([3e-5, 0.3], [3e-5, 0.3], "k--", linewidth=1, label="the promise")
        axes.set(xscale="log", yscale="log", ylim=(1e-5, 0.3), title=title)
        axes.set(xlabel="promised stranger rate", ylabel="observed, with 95% interval")
        axes.legend()
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", type=Path)
    parser.add_argument("--only", nargs="+", default=["*"])
    parser.add_argument("--left-out", action="store_true")
    parser.add_argument("--simulated", nargs="+", type=Trait)
    parser.add_argument("--people", nargs="+", type=int, default=[10, 100, 1000, 10_000])
    parser.add_argument("--strangers", type=int, default=10_000)
    parser.add_argument("--plot", type=Path)
    options, panels = parser.parse_args(), {}
    if folder := options.protocols:
        paths = [path for name in options.only for path in sorted(folder.glob(f"{name}.csv"))]
        paths = [path for path in paths if not path.match("week-*")]
        panels["Recordings"] = on_recordings(left_out(paths) if options.left_out else paths)
    if traits := options.simulated:
        tallies = on_simulation(traits, options.people, options.strangers)
        panels[f"Simulated {', '.join(traits)}"] = tallies
    if options.plot:
        plot(panels, options.plot)


if __name__ == "__main__":
    main()
