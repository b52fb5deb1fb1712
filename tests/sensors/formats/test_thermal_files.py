import numpy as np
import pytest

from sensors.errors import BadRecording
from sensors.formats.image import read_pixels
from tests.rig.flir import KELVIN, flir_jpeg, flir_segments


def save(folder, segments, orientation=1):
    (folder / "flir.jpg").write_bytes(flir_jpeg(segments, orientation))
    return folder / "flir.jpg"


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("stored", ["swapped png", "png", "raw"])
def test_a_flir_jpeg_gives_centikelvin_and_not_its_preview(tmp_path, order, stored):
    pixels = read_pixels(save(tmp_path, flir_segments(order, stored)))
    assert pixels.dtype == np.uint16
    np.testing.assert_allclose(pixels, 100 * KELVIN, atol=1)


def test_temperatures_are_turned_upright_like_the_preview(tmp_path):
    pixels = read_pixels(save(tmp_path, flir_segments(), orientation=6))
    np.testing.assert_allclose(pixels, 100 * np.rot90(KELVIN, -1), atol=1)


@pytest.mark.parametrize(
    ("segments", "cause"),
    [
        (flir_segments()[:1], "a segment is missing"),
        ([each[:700] for each in flir_segments()], "damaged FLIR JPEG"),
        ([each[:900] for each in flir_segments(stored="raw")], "damaged FLIR JPEG"),
        (flir_segments(emissivity=0), "calibration is impossible"),
        ([b"FLIR\0\1\0\0FFF\0" + bytes(60)], "without temperatures"),
    ],
)
def test_the_preview_never_stands_in_for_damaged_temperatures(tmp_path, segments, cause):
    with pytest.raises(BadRecording, match=cause):
        read_pixels(save(tmp_path, segments))


# The extremes are those of the flyr package, which also allows for the air.
@pytest.mark.parametrize(
    ("name", "shape", "extremes", "within"),
    [
        ("ax8.jpg", (60, 80), (29751, 29862), 6),
        ("flir_example.jpg", (320, 240), (29910, 33547), 35),
        ("example_radiometric.tiff", (512, 640), (6743, 7077), 0),  # as stored: it names no unit
    ],
)
def test_files_from_real_cameras(recordings, name, shape, extremes, within):
    pixels = read_pixels(recordings / "formats" / "thermal" / name)
    assert (pixels.shape, pixels.dtype) == (shape, np.uint16)
    assert (int(pixels.min()), int(pixels.max())) == pytest.approx(extremes, abs=within)
