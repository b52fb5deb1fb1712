import numpy as np
import pytest
from pyeer.eer_stats import calculate_roc, get_eer_values
from scipy import stats

from edged.evaluation.metrics import Comparison, equal_error_rate, rank_one
from edged.evaluation.rates import rate
from edged.evaluation.results import FLOOR_SCORE


@pytest.mark.parametrize("decimals", [0, 1, 8])
@pytest.mark.parametrize("separation", [0, 2, 4, 12])
def test_equal_error_rate_agrees_with_pyeer(separation, decimals):
    random = np.random.default_rng(separation)
    genuine = random.normal(separation, 1, 60).round(decimals)
    impostors = random.normal(0, 1, (80, 9)).round(decimals)
    comparisons = [
        Comparison(f"p{at % 20}", genuine[at] if at < 60 else None, row)
        for at, row in enumerate(impostors)
    ]
    _, false_match, false_non_match = calculate_roc(list(genuine), list(impostors.ravel()))
    eer = equal_error_rate(comparisons)
    assert eer.value == pytest.approx(get_eer_values(false_match, false_non_match)[3])
    assert eer.low <= eer.value < eer.high


def test_pairs_that_were_not_scored_count_as_the_lowest():
    scored = [Comparison("a", 2.0, np.array([1.0, 3.0])), Comparison("b", 4.0, np.array([0.0, 1]))]
    listed = Comparison("c", FLOOR_SCORE, np.full(2, FLOOR_SCORE))
    counted = Comparison("c", FLOOR_SCORE, np.zeros(0), unscored=2)
    assert equal_error_rate([*scored, counted]) == equal_error_rate([*scored, listed])


def test_rank_one_needs_the_strictly_highest_score_and_ignores_strangers():
    found = rank_one(
        [
            Comparison("first", 2.0, np.array([1.0])),
            Comparison("tied", 2.0, np.array([2.0])),
            Comparison("unusable in a gallery of one", FLOOR_SCORE, np.zeros(0)),
            Comparison("stranger", None, np.array([1.0, 2.0])),
        ]
    )
    assert (found.count, found.total) == (1, 3)


def test_what_a_protocol_cannot_measure_is_not_reported_as_zero():
    strangers = [Comparison("stranger", None, np.array([1.0]))]
    assert rank_one(strangers) is None
    assert equal_error_rate(strangers) is None


@pytest.mark.parametrize("count", [0, 7, 40])
def test_independent_trials_get_the_exact_binomial_interval(count):
    found = rate((f"p{at}", at < count, 1) for at in range(40))
    exact = stats.binomtest(count, 40).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, exact.high), abs=0.003)


def test_errors_that_bunch_in_one_person_widen_the_interval():
    spread = rate((f"p{at}", 1, 10) for at in range(10))
    bunched = rate((f"p{at}", 10 * (at == 0), 10) for at in range(10))
    assert spread.value == bunched.value
    assert bunched.high - bunched.low > 2 * (spread.high - spread.low)
