import io
import struct

import numpy as np
import pytest
from PIL import ExifTags, Image

from sensors.errors import BadRecording
from sensors.formats.image import read_pixels
from tests.rig.mjpeg import encoded

R1, R2, B, F, OFFSET, EMISSIVITY, ROOM_K = 17000, 0.0125, 1440, 1, -1200, 0.9, 293
KELVIN = np.linspace(290, 310, 24 * 32).reshape(24, 32)


def flir_segments(order="<", stored="swapped png", emissivity=EMISSIVITY):
    def radiance(kelvin):
        return R1 / (R2 * (np.exp(B / kelvin) - F))

    signal = EMISSIVITY * radiance(KELVIN) + (1 - EMISSIVITY) * radiance(ROOM_K)
    counts = np.rint(signal - OFFSET).astype(np.uint16)
    pixels = {
        "swapped png": encoded(counts.byteswap(), "PNG"),
        "png": encoded(counts, "PNG"),
        "raw": counts.astype(f"{order}u2").tobytes(),
    }[stored]
    image = struct.pack(f"{order}3H26x", 2, 32, 24) + pixels
    camera = bytearray(0x310)
    struct.pack_into(f"{order}H30xf4xf", camera, 0, 2, emissivity, ROOM_K)
    struct.pack_into(f"{order}3f", camera, 0x58, R1, B, F)
    struct.pack_into(f"{order}if", camera, 0x308, OFFSET, R2)
    fff = struct.pack(f"{order}4s16x3I32x", b"FFF", 100, 64, 2)
    fff += struct.pack(f"{order}H10xII12x", 0x20, 128, len(camera))
    fff += struct.pack(f"{order}H10xII12x", 0x01, 128 + len(camera), len(image))
    fff += camera + image
    return [b"FLIR\0\1\0\1" + fff[:500], b"FLIR\0\1\1\1" + fff[500:]]


def save(folder, segments, orientation=1):
    exif, preview = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    Image.new("RGB", (64, 48), "orange").save(preview, "JPEG", exif=exif)
    app1 = b"".join(struct.pack(">HH", 0xFFE1, len(each) + 2) + each for each in segments)
    (folder / "flir.jpg").write_bytes(b"\xff\xd8" + app1 + preview.getvalue()[2:])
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
