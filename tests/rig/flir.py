"""A radiometric FLIR JPEG of known temperatures."""

import io
import struct

import numpy as np
from PIL import ExifTags, Image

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


def flir_jpeg(segments, orientation=1):
    exif, preview = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    Image.new("RGB", (64, 48), "orange").save(preview, "JPEG", exif=exif)
    app1 = b"".join(struct.pack(">HH", 0xFFE1, len(each) + 2) + each for each in segments)
    return b"\xff\xd8" + app1 + preview.getvalue()[2:]
