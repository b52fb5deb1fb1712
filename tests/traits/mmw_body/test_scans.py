"""Tests which scans are taken, and that the way they were saved does not matter."""

import cv2
import numpy as np
import pytest

from edged.records.errors import BadInput, Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.contract import POOR_QUALITY
from edged.traits.mmw_body import SPEC
from edged.traits.mmw_body.body import around_body, find_body
from edged.traits.settings import TraitChoice
from edged.traits.trace import NO_TRACE, Trace
from edged.vision.regions import regions_by_size
from sensors.formats.image import read_pixels
from sensors.recording import Recording
from sensors.simulated.mmw_body import FLOOR_ROW, PIXEL_M, coverage, passive_scan
from sensors.simulated.person import SimulatedPerson

METHODS = {method.name: method for method in SPEC.methods(SPEC.settings(contour_points=100))}
DEFAULT = METHODS["default"]
PEOPLE = [SimulatedPerson.from_seed(seed) for seed in range(8)]
SCAN = passive_scan(PEOPLE[0], 0)
ROOM = int(np.median(SCAN))


def active_scan(person, visit, arms_raised=False):
    """Returns speckled glints from what faces the scanner, with dark bands across the joints."""
    random = person.during(visit, "mmw scan")
    body = coverage(person, visit, arms_raised)
    facing = body * cv2.GaussianBlur(body, (0, 0), 2.5) ** 2
    heights = (FLOOR_ROW - np.arange(len(body))) * PIXEL_M / person.stature_m
    facing[(np.abs(heights - 0.28) < 0.008) | (np.abs(heights - 0.86) < 0.006)] = 0
    speckle = cv2.GaussianBlur(random.exponential(1, body.shape), (0, 0), 0.7, sigmaY=1.5)
    scan = 170 * facing * speckle + random.normal(0, 2, body.shape)
    return scan.clip(0, 255).astype(np.uint8)


def as_sample(image):
    return Sample(Trait.MMW_BODY, Recording(image[np.newaxis]))


def extract(image, method=DEFAULT, trace=NO_TRACE):
    return method.extract({Trait.MMW_BODY: as_sample(image)}, trace)


def score_table(enrolments, probes, name="default"):
    method = METHODS[name]
    people = [method.combine([extract(scan, method) for scan in scans]) for scans in enrolments]
    model = method.fit(people)
    entries = [model.project(person) for person in people]
    probes = [model.project(method.combine([extract(scan, method)])) for scan in probes]
    return np.array([model.compare(probe, entries) for probe in probes])


def gap(first, second):
    return np.exp(-score_table([[first]], [second]).item())


@pytest.mark.parametrize("arms_raised", [False, True])
@pytest.mark.parametrize("scan", [passive_scan, active_scan])
def test_people_are_recognised_in_either_kind_of_scan_and_pose(scan, arms_raised):
    scores = score_table(
        [[scan(person, visit, arms_raised) for visit in range(3)] for person in PEOPLE],
        [scan(person, 3, arms_raised) for person in PEOPLE],
    )
    assert scores.argmax(axis=1).tolist() == list(range(len(PEOPLE)))


@pytest.mark.parametrize(
    "save",
    [
        lambda scan: 255 - scan,
        lambda scan: scan.astype(np.uint16) * 40 + 9000,
        lambda scan: scan / 255 - 3,
        lambda scan: np.dstack([scan, scan, scan // 2]),
        lambda scan: np.pad(scan, ((300, 200), (500, 90)), constant_values=ROOM),
        around_body,
    ],
    ids=["negative", "16-bit", "float", "tinted", "large frame", "cropped"],
)
def test_the_way_a_scan_is_saved_matters_far_less_than_a_new_visit(save):
    assert gap(SCAN, save(SCAN)) < gap(SCAN, passive_scan(PEOPLE[0], 1)) / 5


@pytest.mark.parametrize("name", ["default", "cc-dtw"])
@pytest.mark.parametrize("zoom", [0.5, 0.9, 1.33, 4])
def test_a_resized_copy_is_the_same_person(name, zoom):
    scans = [passive_scan(person, 0) for person in PEOPLE]
    copies = [
        cv2.resize(scan, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for scan in scans
    ]
    # A copy may also have been enrolled.
    scores = score_table([[copies[0]], *([scan] for scan in scans[1:])], [SCAN, *copies[1:]], name)
    assert scores.argmax(axis=1).tolist() == list(range(len(PEOPLE)))


def test_the_same_shape_at_another_stature_is_somebody_else():
    shorter = cv2.warpAffine(SCAN, 0.9 * np.eye(2, 3), SCAN.shape[::-1], borderValue=ROOM)
    assert gap(SCAN, shorter) > 2 * gap(SCAN, passive_scan(PEOPLE[0], 1))


def test_a_wide_figure_with_hanging_arms_is_refused():
    coat = SCAN.copy()
    coat[:, :97] = coat[:, 192:] = ROOM
    top = np.flatnonzero(SCAN.max(axis=1) > 150)[0]
    coat[top + 50 : top + 150, 97:192] = 190
    with pytest.raises(Unusable, match="no arms stand out"):
        extract(coat)


def test_scores_are_the_same_from_a_scanner_with_finer_pixels():
    scans = [passive_scan(person, 0) for person in PEOPLE[:3]]
    finer = [cv2.resize(scan, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC) for scan in scans]
    coarse, fine = (score_table([each[:1]], each[1:]) for each in (scans, finer))
    np.testing.assert_allclose(coarse, fine, atol=0.05)


@pytest.mark.parametrize("arms_raised", [False, True])
@pytest.mark.parametrize("scan", [passive_scan, active_scan])
def test_stature_is_measured_to_the_crown_wherever_the_hands_are(scan, arms_raised):
    stature_px = find_body(scan(PEOPLE[1], 0, arms_raised)).stature_px
    assert stature_px * 0.007 == pytest.approx(PEOPLE[1].stature_m, rel=0.03)


@pytest.mark.parametrize(("beside_px", "size"), [(260, 1), (130, 1), (60, 1), (160, 0.45)])
def test_two_people_are_refused_whether_or_not_they_touch(beside_px, size):
    both = np.pad(SCAN, ((0, 0), (0, 280)), constant_values=ROOM)
    place = np.array([[size, 0, beside_px + 144 * (1 - size)], [0, size, 356 * (1 - size)]], float)
    other = cv2.warpAffine(passive_scan(PEOPLE[1], 0), place, both.shape[::-1])
    with pytest.raises(Unusable, match="more than one person"):
        extract(np.maximum(both, other))


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (SCAN[::-1], "whole body"),
        (SCAN.T, "whole body"),
        (SCAN[np.flatnonzero(SCAN.max(axis=1) > 150)[0] + 4 :], "head is cut off"),
        (np.where(SCAN > 190, np.nan, SCAN), "not numbers"),
        (SCAN * 1e300, "not numbers"),
        (np.zeros((5000, 30)), "too narrow"),
        (SCAN[:, :10], "too small"),
    ],
)
def test_a_bad_scan_is_refused_with_its_cause(image, cause):
    with pytest.raises(Unusable, match=cause):
        extract(image)


def test_random_blobs_are_refused():
    random = np.random.default_rng(0)
    for _ in range(150):
        coarse = random.random(random.integers(2, 14, 2)) ** random.integers(1, 12)
        with pytest.raises(Unusable):
            extract(cv2.resize(coarse, random.integers(30, 200, 2).tolist()))


def test_a_coarse_scan_has_poor_quality_and_says_why():
    coarse = extract(cv2.resize(SCAN, None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA))
    assert coarse.quality < POOR_QUALITY < extract(SCAN).quality
    assert "resolution" in coarse.advice


@pytest.mark.parametrize("name", METHODS)
def test_pictures_show_lines_and_never_the_scan(name):
    trace = Trace(wanted=True)
    extract(SCAN, METHODS[name], trace)
    assert trace.pictures
    for _, picture in trace.pictures:
        inked = picture.any(axis=2).astype(np.uint8)
        assert not cv2.erode(inked, np.ones((15, 15))).any()


@pytest.mark.parametrize("points", [99, 2801])
def test_contour_resolution_is_bounded(points):
    with pytest.raises(BadInput, match="contour_points"):
        Catalog({Trait.MMW_BODY: TraitChoice(method="cc-dtw", contour_points=points)})


def test_contour_resolution_reaches_the_features():
    catalog = Catalog({Trait.MMW_BODY: TraitChoice(method="cc-dtw", contour_points=2800)})
    method = catalog.methods([Trait.MMW_BODY])[0].method
    assert extract(SCAN, method).arrays["shape"].shape == (2800, 2)


@pytest.mark.parametrize(("name", "crown_row"), [("r0c05.png", 126), ("r1c05.png", 207)])
def test_real_scans_in_fragments_give_one_body_without_the_raised_hands(
    recordings, name, crown_row
):
    scan = read_pixels(recordings / "formats" / "mmw" / name)
    body = find_body(scan)
    assert len(regions_by_size(body.mask)[1]) == 1
    # The shins fade just above the last row. Measuring to the hands would add over a tenth.
    assert 0.93 < body.stature_px / (len(scan) - crown_row) < 1.01
    assert all(extract(scan, method).quality > POOR_QUALITY for method in METHODS.values())
