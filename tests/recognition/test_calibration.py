from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import special, stats

from edged.recognition.calibration.cohort import CohortNormaliser
from edged.recognition.calibration.shipped import SHIPPED
from edged.recognition.calibration.tail import Tail
from edged.recognition.gallery import Gallery
from edged.records.verdict import Reason
from edged.traits.matchers.vector import VectorMatcher
from edged.vision.subspace import flda
from tests.benchmarks.shipped_norms import every_method
from tests.rig import vectors
from tests.rig.vectors import FACE, STRANGER, gallery, method, sample, stranger_rate, verdict

MOST = 0.075  # of 400 strangers at a promised 0.05: two standard errors above


def alone(seed):
    return [sample(seed)]


@pytest.mark.parametrize("family", [stats.norm(), stats.gumbel_r(), stats.expon(), stats.chi2(8)])
def test_a_tail_extends_to_a_hundred_times_rarer_than_its_scores(family):
    tails = [Tail.fit(family.rvs(5000, random_state=seed)) for seed in range(20)]
    chances = [family.sf(tail.scores(-special.ndtri(1e-5))) for tail in tails]
    assert 1e-6 < np.median(chances) < 3e-5


def test_z_scores_undo_scores():
    tail, z_scores = Tail(0.3, 0.4, 0.5, 0.1), np.array([-2, 0, 1, 7.5])
    assert tail.z_scores(tail.scores(z_scores)) == pytest.approx(z_scores)


@pytest.mark.parametrize(("size", "samples"), [(1, 1), (2, 1), (5, 1), (5, 3), (40, 2), (700, 2)])
def test_residents_get_in_and_the_rate_holds(size, samples):
    fitted = gallery(size, samples=samples)
    assert verdict(fitted, alone(0)).person == "p0"
    assert stranger_rate(fitted, alone) <= MOST


def test_a_score_is_not_far_stricter_than_it_says():
    assert stranger_rate(gallery(40), alone, rate=0.1) > 0.02


@pytest.mark.parametrize("size", [3, 20])
def test_a_site_whose_people_are_more_alike_tightens_the_shipped_norms(size):
    def alike(seed, trait=FACE, visit=vectors.VISIT):
        return vectors.sample_of(0.6 * vectors.vector(seed, visit))

    assert stranger_rate(gallery(size, make=alike), lambda seed: [alike(seed)]) <= MOST


def test_a_site_whose_people_are_far_apart_loosens_them_as_far_as_it_has_people():
    def apart(seed, trait=FACE, visit=vectors.VISIT):
        return vectors.sample_of(1.5 * vectors.vector(seed, visit))

    sites = [gallery(size, make=apart) for size in (1, 2, 5)]
    granted = [site.indexes[method().stamp].calibration.correction.z_scores(4) for site in sites]
    assert granted[0] < granted[1] < granted[2] < 4.5
    assert all(stranger_rate(site, lambda seed: [apart(seed)]) <= MOST for site in sites)


@pytest.mark.parametrize("configured", [method(name="unmeasured"), replace(method(), tuning="f00")])
def test_a_method_without_norms_ranks_but_admits_only_once_the_site_is_large_enough(configured):
    early = verdict(gallery(5, [configured]), alone(3))
    assert (early.reason, early.fused_score) == (Reason.INSUFFICIENT_EVIDENCE, 0)
    assert max(early.ranking, key=early.ranking.get) == "p3"

    later = gallery(20, [configured])
    assert verdict(later, alone(3)).person == "p3"
    assert stranger_rate(later, alone) <= MOST


def test_a_discriminant_is_not_judged_on_the_people_it_learnt_from():
    configured = method(
        name="flda", matcher=VectorMatcher(partial(flda, components=20, shrinkage=0.1))
    )
    fitted = gallery(10, [configured], samples=3)
    assert stranger_rate(fitted, alone) <= MOST
    assert (
        stranger_rate(fitted.changed(vectors.enrolled([configured], range(10, 30))), alone) <= MOST
    )


@pytest.mark.parametrize("size", [1, 2, 5, 40])
@pytest.mark.parametrize("scale", [-1, 30, 1e12])
def test_input_unlike_anything_enrolled_is_refused(size, scale):
    found = verdict(gallery(size), [vectors.sample_of(scale * vectors.vector(STRANGER))])
    assert found.person is None
    assert 0 <= found.fused_score < found.threshold
    assert np.isfinite(list(found.ranking.values())).all()


@pytest.mark.parametrize("size", [5, 40])
def test_a_bland_probe_that_is_near_to_everyone_is_refused(size):
    assert verdict(gallery(size), [vectors.sample_of(np.zeros(vectors.DIMENSIONS))]).person is None


@pytest.mark.parametrize("size", [99, 300])
def test_one_more_person_hardly_moves_a_score_near_the_threshold(size):
    weak = [vectors.sample_of(vectors.vector(seed, noise=0.6)) for seed in range(20)]
    before, after = (
        np.mean([verdict(site, [each]).fused_score for each in weak])
        for site in (gallery(size), gallery(size + 1))
    )
    assert 2 < before < 5
    assert after == pytest.approx(before, abs=0.5)


def test_a_probe_whose_scores_are_all_low_and_close_keeps_its_lead():
    normaliser, usual = CohortNormaliser(0, 1, 1, 2), np.append(np.linspace(-1.7, 1.7, 31), 5)
    compressed = 0.7 * usual - 1
    assert normaliser.normalised(usual, usual)[-1] == pytest.approx(5, abs=0.1)
    assert normaliser.normalised(compressed, compressed)[-1] > compressed[-1] + 1.3
    assert normaliser.normalised(compressed[-1:], compressed[-1:]) == compressed[-1]


def test_a_claim_is_a_gallery_of_one():
    fitted = gallery(100)
    claimed = verdict(fitted, alone(7), claim="p7")
    assert claimed.fused_score == pytest.approx(verdict(fitted, alone(7)).fused_score + 2)
    assert verdict(fitted, alone(8), claim="p7").person is None
    assert verdict(fitted, alone(7), claim="nobody").reason is Reason.INSUFFICIENT_EVIDENCE
    assert stranger_rate(fitted, alone, claim="p7") <= MOST


def test_a_gallery_that_outgrew_its_fit_counts_everyone():
    fitted = gallery(1)
    grown = fitted.changed(vectors.enrolled([method()], range(1, 100)))
    assert verdict(grown, alone(50)).person == "p50"
    lost = verdict(fitted, alone(0)).fused_score - verdict(grown, alone(0)).fused_score
    assert lost == pytest.approx(2)


@pytest.mark.parametrize("size", [6, 350])
def test_enrolment_order_never_changes_a_verdict(size):
    methods = [method(), method(vectors.EYE)]
    people = vectors.enrolled(methods, range(size))
    first = Gallery.fit(methods, people)
    turned = dict(reversed(people.items()))
    visit = [sample(2), sample(2, vectors.EYE)]
    expected = replace(verdict(first, visit), stage_ms={})
    assert replace(verdict(Gallery.fit(methods, turned), visit), stage_ms={}) == expected


def test_people_come_and_go_in_a_shortlisted_gallery():
    fitted = gallery(600)
    changed = fitted.changed({"p3": {}, "p4": vectors.features([method()], 900)})
    assert [verdict(changed, alone(seed)).person for seed in (3, 4, 900, 599)] == [
        *(None, None, "p4", "p599")
    ]
    assert verdict(fitted, alone(3)).person == "p3"


def test_shipped_norms_are_those_of_the_present_methods():
    """If not, run tests/benchmarks/shipped_norms.py."""
    present = {configured.label: configured.method.version for configured in every_method()}
    shipped = {label: version for label, (version, _) in SHIPPED.items() if "vectors" not in label}
    assert shipped.items() <= present.items()
    assert {label for label in present if label.endswith("/default")} <= shipped.keys()
