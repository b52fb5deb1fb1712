"""The short cuts of a large site give the scores of the long way round."""

import pytest

from edged.recognition import fitting, gallery
from edged.recognition.gallery import Gallery
from edged.recognition.trials import shuffled
from tests.rig import vectors

PEOPLE = 600
METHODS = [vectors.method(vectors.FACE), vectors.method(vectors.EYE)]
STAMP = METHODS[0].stamp


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(gallery, "STOPGAP_PEOPLE", 500)
    monkeypatch.setattr(fitting, "MOST_FITTED", 300)


@pytest.fixture(scope="module")
def enrolled():
    return vectors.enrolled(METHODS, range(PEOPLE))


def outcomes(fitted, seeds=(0, 1, 2, PEOPLE - 1, vectors.STRANGER)):
    visits = [[vectors.sample(s, trait) for trait in (vectors.FACE, vectors.EYE)] for s in seeds]
    verdicts = [vectors.verdict(fitted, visit) for visit in visits]
    return [each for verdict in verdicts for each in (verdict.person, verdict.fused_score)]


class Watched(list):
    was_read = False

    def __iter__(self):
        self.was_read = True
        return super().__iter__()


def test_a_stopgap_decides_alike_and_reads_only_those_whom_it_compares(enrolled):
    fitted = Gallery.fit(METHODS, enrolled)
    watched = {p: {s: Watched(f) for s, f in each.items()} for p, each in enrolled.items()}
    stopgap = Gallery.restore(METHODS, fitted.learnt(), watched, hurried=True)
    assert outcomes(stopgap, [7])[0] == "p7"
    assert sum(each[STAMP].was_read for each in watched.values()) < PEOPLE / 4
    assert outcomes(stopgap) == pytest.approx(outcomes(fitted))
    assert outcomes(stopgap.changed({"p7": {}}), [7])[0] is None


@pytest.mark.parametrize(("leaver", "is_model_kept"), [(-1, True), (150, False)])
def test_a_refit_keeps_entries_only_while_the_model_stays(enrolled, leaver, is_model_kept):
    order = shuffled(enrolled)
    gone, newcomer, stayer = order[leaver], order[-2], order[0]
    earlier = Gallery.fit(METHODS, {p: each for p, each in enrolled.items() if p != newcomer})
    now = {person: each for person, each in enrolled.items() if person != gone}
    refitted = Gallery.fit(METHODS, now, earlier=earlier)
    entry, before = (each.indexes[STAMP].entries[stayer] for each in (refitted, earlier))
    assert (entry is before) == is_model_kept
    assert refitted.people == now.keys()
    seeds = [int(person[1:]) for person in (gone, newcomer, stayer)]
    assert outcomes(refitted, seeds) == pytest.approx(outcomes(Gallery.fit(METHODS, now), seeds))
