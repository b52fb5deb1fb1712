import functools

import cv2
import numpy as np
import pytest

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import POOR_QUALITY
from edged.traits.footprint.features import crop, extract_all, extract_minutiae
from edged.traits.footprint.foot import find_foot
from edged.traits.footprint.matcher import FootMatcher
from edged.traits.footprint.period import ridge_period
from edged.traits.trace import NO_TRACE, Trace
from sensors.recording import Recording
from sensors.simulated.footprint import capture
from sensors.simulated.person import SimulatedPerson

MATCHER = FootMatcher()
SURE = 5  # strangers' standard deviations


@functools.cache
def picture(seed, visit, ridges=False):
    return capture(SimulatedPerson.from_seed(seed), visit, ridges=ridges).frames[0]


def close_up(seed, visit):
    sharp = picture(seed, visit, ridges=True)
    x, y = find_foot(sharp.astype(np.float32)).in_image(np.array([72, 86])).astype(int)
    return sharp[y - 90 : y + 90, x - 90 : x + 90]


def as_sample(image):
    return Sample(Trait.FOOTPRINT, Recording(image[np.newaxis]))


def template(*images):
    return MATCHER.combine([extract_all(as_sample(image), NO_TRACE) for image in images])


def scores(probe, *enrolled):
    people = [template(image) for image in enrolled]
    return MATCHER.fit(people).compare(template(probe), people)


def turned(image, degrees):
    side = max(image.shape)
    square = np.pad(image, [(0, 0), ((side - image.shape[1]) // 2,) * 2], constant_values=30)
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1)
    return cv2.warpAffine(square, matrix, (side, side), borderValue=30)


WHOLE_FOOT_CHANGES = {
    "turned": lambda image: turned(image, 57),
    "heel up": lambda image: turned(image, 190),
    "mirrored": np.fliplr,
    "on a light ground": lambda image: np.where(image < 60, 250, image),
    "inverted": lambda image: 255 - image,
    "further away": lambda image: cv2.resize(image, None, None, 0.6, 0.6, cv2.INTER_AREA),
    "16-bit": lambda image: image.astype(np.uint16) * 257,
    "huge floats": lambda image: image * 1e200,
    "colour": lambda image: np.dstack([image, image // 2, image // 3]),
}


@pytest.mark.parametrize("change", WHOLE_FOOT_CHANGES)
def test_a_webcam_picture_is_recognised(change):
    own, other = scores(WHOLE_FOOT_CHANGES[change](picture(0, 1)), picture(0, 0), picture(1, 0))
    assert own > SURE > other


CLOSE_UP_CHANGES = {
    "turned": np.rot90,
    "inverted": lambda image: 255 - image,
    "magnified": lambda image: cv2.resize(image, None, None, 3, 3, cv2.INTER_CUBIC),
    "in a corner": lambda image: np.pad(image, [(20, 800), (800, 20)], constant_values=150),
}


@pytest.mark.parametrize("change", CLOSE_UP_CHANGES)
def test_a_close_up_is_recognised(change):
    own, other = scores(CLOSE_UP_CHANGES[change](close_up(0, 1)), close_up(0, 0), close_up(1, 0))
    assert own > SURE > other


def test_the_code_of_a_close_up_is_nearest_its_own_at_any_rotation():
    people = [template(close_up(seed, 0)) for seed in (0, 1)]
    model = MATCHER.fit(people)
    own, other = np.array([*map(model.code, people)]) @ model.code(
        template(np.rot90(close_up(0, 1)))
    )
    assert own > 0.3 > abs(other)


@pytest.mark.parametrize("flip", [np.asarray, np.fliplr], ids=["one foot", "the other"])
def test_a_close_up_of_the_ball_matches_the_whole_foot(flip):
    own, other = scores(flip(close_up(0, 1)), *(flip(picture(at, 0, True)) for at in (0, 1)))
    assert own > SURE > other


def test_a_webcam_picture_matches_a_sharp_one():
    own, other = scores(picture(0, 1), picture(0, 0, True), picture(1, 0, True))
    assert own > SURE > other


def test_samples_that_share_no_part_are_no_evidence():
    assert scores(close_up(0, 1), picture(0, 0)).tolist() == [0]


def test_either_enrolled_foot_is_recognised():
    both = template(picture(0, 0), np.fliplr(picture(2, 0)))
    model = MATCHER.fit([both])
    for probe in (picture(0, 1), np.fliplr(picture(2, 1))):
        assert model.compare(template(probe), [both])[0] > SURE


def test_of_two_feet_the_same_one_is_read_whichever_is_larger():
    one, other = picture(0, 0).astype(np.float32), np.fliplr(picture(0, 1)).astype(np.float32)
    for factor in (0.92, 1.08):
        matrix = cv2.getRotationMatrix2D((180, 340), 0, factor)
        beside = cv2.warpAffine(other, matrix, other.shape[::-1], borderValue=30)
        assert not find_foot(np.hstack([beside, one])).mirrored


def test_a_print_with_loose_toes_is_a_whole_foot():
    image = picture(0, 0).astype(np.float32)
    whole = find_foot(image)
    fold = whole.in_image(np.array([[15, 48], [72, 42], [130, 75]])).astype(np.int32)
    loose = find_foot(cv2.polylines(image.copy(), [fold], False, 30, 12))
    np.testing.assert_allclose(loose.to_image[:, 2], whole.to_image[:, 2], atol=4)


def test_strangers_score_on_one_scale_however_many_were_fitted():
    people = [template(picture(seed, 0)) for seed in range(12)]
    for fitted in (people[:1], people):
        model = MATCHER.fit(fitted)
        strangers = np.concatenate([model.compare(people[at], people[:at]) for at in range(1, 12)])
        assert abs(strangers.mean()) < 0.7
        assert 0.6 < strangers.std() < 1.4


def test_cropping_keeps_the_features_and_drops_the_surroundings():
    wide = np.pad(picture(0, 0), 300, constant_values=30)
    kept = crop(as_sample(wide)).image
    assert kept.size < wide.size / 4
    assert scores(kept, wide)[0] > 3 * SURE


def test_a_distant_foot_is_too_poor_to_enrol():
    far = cv2.resize(picture(0, 0), None, None, 0.27, 0.27, cv2.INTER_AREA)
    near, distant = (extract_all(as_sample(image), NO_TRACE) for image in (picture(0, 0), far))
    assert near.quality > POOR_QUALITY > distant.quality
    assert "closer" in distant.advice


def test_the_minutiae_method_says_when_ridges_are_not_resolved():
    with pytest.raises(Unusable, match="shows no ridges"):
        extract_minutiae(as_sample(picture(0, 0)), NO_TRACE)


def grating(period_px):
    y, x = np.mgrid[:300, :300]
    return np.cos(2 * np.pi * (0.6 * x + 0.8 * y) / period_px).astype(np.float32)


@pytest.mark.parametrize("period_px", [3.5, 9, 20])
def test_the_ridge_period_is_measured(period_px):
    noise = np.random.default_rng(0).standard_normal((300, 300), np.float32)
    assert ridge_period(grating(period_px) + noise) == pytest.approx(period_px, rel=0.03)


NOT_FEET = {
    "grating": lambda: grating(9),
    "blurred noise": lambda: cv2.GaussianBlur(
        np.random.default_rng(0).random((300, 300)), (0, 0), 2
    ),
    "shoe": lambda: cv2.ellipse(np.zeros((400, 300), np.uint8), ((150, 200), (110, 300), 0), 9, -1),
    "silhouette": lambda: (picture(0, 0) > 70).astype(np.uint8),
    "toes out of view": lambda: picture(0, 0)[170:],
    "not a number": lambda: np.where(picture(0, 0) > 150, np.nan, 1.0),
    "one row": lambda: np.arange(5000, dtype=np.uint16)[np.newaxis],
    "no pixels": lambda: np.zeros((0, 0), np.uint8),
}


@pytest.mark.parametrize("content", NOT_FEET)
@pytest.mark.parametrize("extract", [extract_all, extract_minutiae])
def test_what_is_no_bare_foot_is_unusable(extract, content):
    with pytest.raises(Unusable):
        extract(as_sample(NOT_FEET[content]()), NO_TRACE)


def test_matched_pairs_are_drawn():
    probe, enrolled = (template(close_up(0, visit)) for visit in (0, 1))
    trace = Trace(wanted=True)
    MATCHER.fit([enrolled]).explain(probe, enrolled, trace)
    [(_, drawn)] = trace.pictures
    between_the_prints = drawn[:, drawn.shape[1] // 2]
    assert np.count_nonzero(between_the_prints[:, 1]) > 20


def test_real_ridges_stand_far_above_strangers(recordings):
    fingers = sorted((recordings / "fvc2002-ridges").iterdir())
    prints = [
        [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted(finger.glob("*.png"))[:4]]
        for finger in fingers
    ]
    people = [template(*each[:2]) for each in prints]
    model = MATCHER.fit(people)
    table = np.array([model.compare(template(each[3]), people) for each in prints])
    own = np.eye(len(people), dtype=bool)
    assert table[own].min() > SURE > table[~own].max()
