"""The 16-bit images whose values Pillow cannot give: it cuts colour to 8 bits and rescales PGM.

Millimetres or temperatures would become other ones. OpenCV keeps them, but is not used for every
image, because it hides a JPEG's damage and lets its decoders print.
"""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags
from PIL.ImageFile import ImageFile

from sensors.limits import kept_image_size


def would_lose_values(image: ImageFile) -> bool:
    """From the header of an image that is not loaded yet."""
    if image.format == "PPM":
        # Pillow has its own decoders for a largest value other than 255, and hands them that.
        arguments = image.tile[0].args
        largest = arguments[-1] if isinstance(arguments, tuple) else 255
        return image.mode == "I" or (image.mode == "RGB" and largest > 255)
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return 16 in image.getexif().get(ExifTags.Base.BitsPerSample, ())
    return image.format == "PNG" and ";16" in str(image.tile[0].args)


def read_deep(image: ImageFile, file: BinaryIO) -> NDArray[Any]:
    """Upright, as grey or RGB."""
    import cv2  # slow to import, and seldom needed

    if image.format != "PPM":
        image.load()  # to find damage quietly
    file.seek(0)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    content = np.frombuffer(file.read(), np.uint8)
    pixels = cv2.imdecode(content, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if pixels is None or pixels.dtype != np.uint16:
        raise ValueError("its 16-bit pixels cannot be decoded")
    size = kept_image_size(pixels.shape[1], pixels.shape[0])
    pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return pixels if pixels.ndim == 2 else pixels[..., 2::-1]
