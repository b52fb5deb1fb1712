"""Draws the report's charts as SVG. Importing this module needs matplotlib."""

import io
from collections.abc import Callable, Sequence
from functools import partial

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from scipy import special

from edged.evaluation.metrics import (
    Comparison,
    ErrorCurve,
    admission_curve,
    comparisons_of,
    error_curve,
    pooled_scores,
    ranks,
)
from edged.evaluation.results import FLOOR_SCORE, Results
from edged.evaluation.summary import Summary
from edged.vision.arrays import Array

_GENUINE, _IMPOSTOR, _GUIDE = "#0b6bb5", "#d9660b", "#777777"
_PER_CENT = FuncFormatter(lambda value, _: f"{100 * value:g}%")
_DET_TICKS = np.array([0.0001, 0.001, 0.01, 0.05, 0.2, 0.5])
_STRANGER_RATES = np.logspace(-6, -1, 251)
_MOST_RANKS = 20


def charts(results: Results, summary: Summary) -> list[tuple[str, str, str]]:
    """Returns the title, caption and SVG of each chart that the protocol has the attempts for."""
    comparisons = comparisons_of(results)
    curve = error_curve(comparisons)
    wanted: list[tuple[str, str, Callable[[Axes], None]]] = []
    if summary.genuine_admitted:
        caption = "Enrolled people let in as themselves, at each stranger rate that could be set."
        wanted.append(("Genuine admission", caption, partial(_genuine_admission, results)))
    if summary.strangers_admitted:
        caption = "The promise holds where the measured line is not above the dashed one."
        wanted.append(("Strangers admitted", caption, partial(_stranger_admission, results)))
    if curve and summary.eer:
        caption = "Both errors over all pairs. A rate too small for its axis is drawn at the edge."
        wanted.append(("DET", caption, partial(_det, curve, summary.eer.value)))
        wanted.append(("ROC", "Genuine pairs matched, over all pairs.", partial(_roc, curve)))
    if summary.rank1:
        caption = "How often the right person is among the best candidates."
        wanted.append(("CMC", caption, partial(_cmc, comparisons, summary.people)))
    caption = "Each histogram sums to 100%. Pairs that were not compared are left out."
    wanted.append(("Genuine and impostor scores", caption, partial(_histograms, comparisons)))
    return [(title, caption, _svg(title, draw)) for title, caption, draw in wanted]


def _svg(title: str, draw: Callable[[Axes], None]) -> str:
    # The salt keeps the ids of several charts in one page apart.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": title, "font.size": 9}):
        figure = Figure(figsize=(4.8, 3.4), layout="constrained")
        axes = figure.subplots()
        axes.grid(color="#e6e6e6")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
        text = io.StringIO()
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=unsigned)
    return "<svg" + text.getvalue().partition("<svg")[2]


def _genuine_admission(results: Results, axes: Axes) -> None:
    axes.plot(_STRANGER_RATES, admission_curve(results, _STRANGER_RATES).genuine, color=_GENUINE)
    axes.set(ylabel="Genuine admitted", ylim=(-0.02, 1.02))
    _against_setting(results, axes)


def _stranger_admission(results: Results, axes: Axes) -> None:
    measured = admission_curve(results, _STRANGER_RATES).strangers
    axes.plot(_STRANGER_RATES, measured, color=_IMPOSTOR, label="measured")
    axes.plot(_STRANGER_RATES, _STRANGER_RATES, "--", color=_GUIDE, label="promised")
    axes.set(ylabel="Strangers admitted")
    _against_setting(results, axes)


def _against_setting(results: Results, axes: Axes) -> None:
    axes.axvline(10**-results.threshold, color=_GUIDE, linestyle=":", label="this run")
    axes.set(xscale="log", xlabel="Stranger rate that is set")
    _in_per_cent(axes)
    axes.legend(frameon=False)


def _det(curve: ErrorCurve, eer: float, axes: Axes) -> None:
    def z_scores(rates: Array) -> Array:
        scaled: Array = special.ndtri(np.clip(rates, _DET_TICKS[0], 1 - _DET_TICKS[0]))
        return scaled

    ticks, labels = z_scores(_DET_TICKS), [f"{tick * 100:g}%" for tick in _DET_TICKS]
    limits = (ticks[0] - 0.1, 0.8)
    axes.plot(z_scores(curve.false_match), z_scores(curve.false_non_match), color=_GENUINE)
    axes.plot(limits, limits, ":", color=_GUIDE)
    equal = z_scores(np.array([eer]))
    axes.plot(equal, equal, "o", color=_IMPOSTOR, label=f"equal error rate {eer:.2%}")
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=limits, ylim=limits, xlabel="False match rate", ylabel="False non-match rate")
    axes.legend(loc="upper right", framealpha=1, edgecolor="white")


def _roc(curve: ErrorCurve, axes: Axes) -> None:
    least = min(curve.false_match[curve.false_match > 0].min(), 0.01)
    axes.plot(np.maximum(curve.false_match, least / 2), 1 - curve.false_non_match, color=_GENUINE)
    axes.set(xscale="log", xlim=(least, 1), ylim=(-0.02, 1.02))
    axes.set(xlabel="False match rate", ylabel="True match rate")
    _in_per_cent(axes)


def _cmc(comparisons: Sequence[Comparison], people: int, axes: Axes) -> None:
    found = np.array([rank for _, rank in ranks(comparisons)])
    shown = np.arange(1, min(people, _MOST_RANKS) + 1)
    identified = (found <= shown[:, np.newaxis]).mean(axis=1)
    axes.plot(shown, identified, "o-", color=_GENUINE, markersize=3)
    axes.set(xlabel="Rank", ylabel="Identified", ylim=(max(identified[0] - 0.1, -0.02), 1.01))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(_PER_CENT)


def _histograms(comparisons: Sequence[Comparison], axes: Axes) -> None:
    genuine, impostors = (each[each > FLOOR_SCORE] for each in pooled_scores(comparisons))
    edges = np.histogram_bin_edges(np.concatenate([genuine, impostors]), 50)
    for name, scores, colour in ("impostor", impostors, _IMPOSTOR), ("genuine", genuine, _GENUINE):
        shares = np.histogram(scores, edges)[0] / max(len(scores), 1)
        label = f"{name} ({len(scores):,} pairs)"
        axes.stairs(shares, edges, fill=True, alpha=0.6, color=colour, label=label)
    axes.set(xlabel="Score", ylabel="Share of pairs")
    axes.yaxis.set_major_formatter(_PER_CENT)
    axes.legend(frameon=False)


def _in_per_cent(axes: Axes) -> None:
    axes.xaxis.set_major_formatter(_PER_CENT)
    axes.yaxis.set_major_formatter(_PER_CENT)
