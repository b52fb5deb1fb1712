import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from sensors.errors import BadRecording
from sensors.formats.image import read_pixels

GREY = np.random.default_rng(0).integers(0, 256, (60, 40), dtype=np.uint8)


@pytest.mark.parametrize("name", ["a.PNG", "a.tiff", "no extension"])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_grey_is_the_same_however_it_was_saved(tmp_path, name, mode):
    Image.fromarray(GREY).convert(mode).save(tmp_path / name, "TIFF" if "tiff" in name else "PNG")
    np.testing.assert_array_equal(read_pixels(tmp_path / name), GREY)


def deep_png(pixels, exif=None):
    """Pillow writes 16 bits only of plain grey."""
    height, width, channels = pixels.shape
    header = struct.pack(">2I5B", width, height, 16, {2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    chunks[1:1] = [b"eXIf" + exif.tobytes()[6:]] if exif else []
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks
    )


def planes(grey, channels):
    opaque = np.full_like(grey, 0xFFFF)
    return np.dstack([grey] * (3 if channels > 2 else 1) + [opaque] * (channels % 2 == 0))


DEEP = GREY.astype(np.uint16) * 13 + 700
SAVED_DEEP = {
    **{f"png of {count}": deep_png(planes(DEEP, count)) for count in (2, 3, 4)},
    **{
        f"{suffix} of {count}": cv2.imencode(f".{suffix}", planes(DEEP, count))[1].tobytes()
        for suffix, count in [
            ("png", 1),
            ("tif", 1),
            ("tif", 3),
            ("tif", 4),
            ("pgm", 1),
            ("ppm", 3),
        ]
    },
    "pgm of 12 bits": b"P5 40 60 4095\n" + DEEP.astype(">u2").tobytes(),
    "pgm as text": f"P2 40 60 4095\n{' '.join(map(str, DEEP.ravel()))}\n".encode(),
}


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")  # pytest undoes the reader's own filter
@pytest.mark.parametrize("form", SAVED_DEEP)
def test_sixteen_bits_keep_their_values_unless_the_file_is_cut(tmp_path, form, capfd):
    (path := tmp_path / "a").write_bytes(SAVED_DEEP[form])
    np.testing.assert_array_equal(read_pixels(path), DEEP, strict=True)
    path.write_bytes(SAVED_DEEP[form][:2000])
    with pytest.raises(BadRecording):
        read_pixels(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("scale", [257, 16])
def test_deep_colour_becomes_the_same_bytes(tmp_path, scale):
    colour = np.dstack([GREY, GREY[::-1], GREY[:, ::-1]])
    (tmp_path / "a.png").write_bytes(deep_png(colour.astype(np.uint16) * scale))
    np.testing.assert_array_equal(read_pixels(tmp_path / "a.png"), colour, strict=True)


# What undoes each of EXIF's orientations, from the standard's table.
STORED_AS = {
    2: np.fliplr,
    3: lambda upright: np.rot90(upright, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda upright: np.rot90(upright, 2).T,
    8: lambda upright: np.rot90(upright, -1),
}


@pytest.mark.parametrize("orientation", STORED_AS)
def test_exif_orientation_is_applied(tmp_path, orientation):
    exif, turned = Image.Exif(), STORED_AS[orientation]
    exif[0x0112] = orientation
    for name in ("a.png", "a.tiff", "a.webp"):
        Image.fromarray(turned(GREY)).save(tmp_path / name, exif=exif, lossless=True)
        np.testing.assert_array_equal(read_pixels(tmp_path / name), GREY)
    Image.fromarray(turned(GREY)).save(tmp_path / "a.JPG", exif=exif, quality=100)
    np.testing.assert_allclose(read_pixels(tmp_path / "a.JPG").astype(int), GREY, atol=2)
    (tmp_path / "deep.png").write_bytes(deep_png(planes(turned(DEEP), 3), exif))
    np.testing.assert_array_equal(read_pixels(tmp_path / "deep.png"), DEEP)


def test_postscript_is_never_handed_to_an_interpreter(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.png", "EPS")
    with pytest.raises(BadRecording, match="not an image"):
        read_pixels(tmp_path / "a.png")


def test_several_pages_are_refused_and_a_thumbnail_is_not(tmp_path):
    page = Image.fromarray(GREY)
    page.save(tmp_path / "a.tiff", save_all=True, append_images=[page.reduce(4)])
    np.testing.assert_array_equal(read_pixels(tmp_path / "a.tiff"), GREY)
    page.save(tmp_path / "a.tiff", save_all=True, append_images=[page])
    with pytest.raises(BadRecording, match="several images"):
        read_pixels(tmp_path / "a.tiff")


def test_a_damaged_file_is_refused_without_noise(tmp_path, capfd):
    Image.fromarray(GREY).save(path := tmp_path / "a.tiff", compression="tiff_lzw")
    whole = path.read_bytes()
    path.write_bytes(whole[:100] + b"\xff" * 1000 + whole[1100:])
    with pytest.raises(BadRecording, match="damaged"):
        read_pixels(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["u1", "<u2", ">u2", "f4", "16-bit RGB"])
def test_a_large_image_is_shrunk_and_keeps_its_values(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("sensors.limits.KEPT_IMAGE_PIXELS", GREY.size)
    values = GREY if kind == "u1" else 30_000 + GREY.astype(np.uint16)
    large = values.repeat(2, 0).repeat(2, 1)
    if kind != "u1":
        large[::2] += 100
        large[1::2] -= 100
    if kind == "16-bit RGB":
        (tmp_path / "a").write_bytes(deep_png(np.dstack([large] * 3)))
    else:
        Image.fromarray(large.astype(kind)).save(tmp_path / "a", "TIFF")
    np.testing.assert_array_equal(read_pixels(tmp_path / "a"), values)
