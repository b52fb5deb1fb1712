"""The files that an evaluation leaves in its folder."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from edged.evaluation.report import report_html
from edged.evaluation.results import FLOOR_SCORE, Results
from edged.evaluation.summary import Summary
from edged.evaluation.table import write_table

_MOST_LISTED = 500  # people; scores.csv holds only the candidates of a larger gallery


def summary_json(summary: Summary) -> str:
    return json.dumps(asdict(summary), allow_nan=False)


def write_files(results: Results, summary: Summary, folder: Path) -> None:
    write_table(folder / "scores.csv", ("attempt", "person", "score"), _scores(results))
    columns = ("attempt", "decision", "person", "fused_score", "ms")
    write_table(folder / "decisions.csv", columns, _decisions(results))
    (folder / "summary.json").write_text(summary_json(summary) + "\n", encoding="utf-8")
    report = folder / "report.html"
    if summary.labelled:
        report.write_text(report_html(results, summary), "utf-8", errors="surrogateescape")
    else:
        report.unlink(missing_ok=True)  # an earlier run's would pass for this one's


def _scores(results: Results) -> Iterator[tuple[str, str, float]]:
    people = results.people
    for outcome in results.outcomes:
        scores = dict(zip(outcome.candidates.tolist(), outcome.scores.tolist(), strict=True))
        for at in range(len(people)) if len(people) <= _MOST_LISTED else sorted(scores):
            yield outcome.attempt.name, people[at], scores.get(at, FLOOR_SCORE)


def _decisions(results: Results) -> Iterator[tuple[str, str, str, float, float]]:
    for outcome in results.outcomes:
        person, score = outcome.verdict.person, float(outcome.verdict.fused_score)
        decision = "accept" if person else "reject"
        yield outcome.attempt.name, decision, person or "", score, round(outcome.ms, 3)
