"""Still images, decoded by Pillow."""

import ctypes
import warnings
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError, _imaging

from sensors.errors import BadRecording
from sensors.formats.thermal import flir_temperatures
from sensors.recording import Recording

MAX_PIXELS = 50_000_000
_DEEP_GREY_MODES = ("I", "F", "I;16", "I;16L", "I;16B")

# libtiff would print its own account of a damaged file beside ours.
with suppress(AttributeError):
    ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)


def read_image(path: Path) -> Recording:
    return Recording(read_pixels(path)[np.newaxis])


def read_pixels(path: Path) -> NDArray[Any]:
    """Upright pixels: grey in the file's own depth, or 8-bit RGB where there really is colour."""
    try:
        # Given a path, Pillow maps an uncompressed TIFF, and scrambles one that is to be turned.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            Image.open(file) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise BadRecording(f"more than {MAX_PIXELS:,} pixels")
            upright = ImageOps.exif_transpose(flir_temperatures(image) or image)
            # A smaller second image is a thumbnail, and a phone's (MPO) is a depth or gain map.
            first_two = [page.size for page in islice(ImageSequence.Iterator(image), 2)]
            if first_two[1:] == first_two[:1] and image.format != "MPO":
                raise BadRecording("it holds several images; save each as a file of its own")
    except UnidentifiedImageError:
        raise BadRecording("not an image") from None
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise BadRecording(f"damaged image ({error})") from None
    if upright.mode == "L" or upright.mode in _DEEP_GREY_MODES:
        pixels = np.asarray(upright)
        return pixels.astype(pixels.dtype.newbyteorder("="))
    colour = np.array(upright.convert("RGBA"))[..., :3]
    is_grey = (colour[..., 1:] == colour[..., :1]).all()
    return np.ascontiguousarray(colour[..., 0] if is_grey else colour)
