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


def test_sixteen_bits_are_kept(tmp_path):
    deep = GREY.astype(np.uint16) * 200
    Image.fromarray(deep).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_pixels(tmp_path / "a.png"), deep)


@pytest.mark.parametrize("name", ["a.png", "a.tiff"])
def test_exif_rotation_is_applied(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY)).save(tmp_path / name, exif=exif)
    np.testing.assert_array_equal(read_pixels(tmp_path / name), GREY)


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
