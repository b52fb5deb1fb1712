"""Turns a face to the front and masks its bare skin."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.face import Face, find_face
from edged.traits.thermal_face.detection.head import head_grid, head_radius, silhouette
from edged.traits.trace import NO_TRACE
from edged.vision.arrays import Array
from edged.vision.regions import disc

HEAD_PX = 80
SIZE = (96, 112)
_ON_HEAD = head_radius(HEAD_PX, SIZE) < 1.2
_ROWS, _COLUMNS = np.indices(SIZE[::-1], np.float32)
_BULGE = np.maximum(1 - (head_grid(HEAD_PX, SIZE)[0] / params.CYLINDER_RADIUS) ** 2, 0)


@dataclass(frozen=True)
class Skin:
    """Holds a frontal view of a face, and the masks of its parts."""

    warmth: Array  # surroundings 0, typical skin 1
    head: Array  # the silhouette
    covered: Array  # by glasses, a mask or a scarf
    bare: Array


def frontal_skin(face: Face) -> Skin:
    warmth = _turned_back(face.view(HEAD_PX, SIZE), face.turn)
    head = silhouette(warmth, HEAD_PX, params.COLDEST_SKIN)
    cold = ((warmth < params.COLDEST_SKIN) & head).astype(np.uint8)
    lenses = cv2.morphologyEx(cold, cv2.MORPH_OPEN, disc(params.LENS_RADIUS_PX))
    covered = cv2.dilate(lenses, disc(params.LENS_RADIUS_PX)) > 0
    within = cv2.erode(head.astype(np.uint8), disc(3)) > 0
    bare = within & ~covered & (warmth > params.OUTLINE_WARMTH) & _ON_HEAD
    return Skin(warmth, head, covered, bare)


def frontal_image(sample: Sample) -> Array:
    """Returns the sample's face from the front and at a standard size, in the sensor's units."""
    face = find_face(sample, NO_TRACE)
    image = np.nan_to_num(sample.image.astype(np.float32), posinf=0, neginf=0)
    upright = face.head.pose.view(image, HEAD_PX, SIZE, float(image.min()))
    return _turned_back(upright, face.turn).astype(sample.image.dtype)


def _turned_back(view: Array, turn: float) -> Array:
    """Moves the midline to the middle and leaves the outline where it is."""
    columns = _COLUMNS + np.float32(np.sin(turn) * HEAD_PX / 2) * _BULGE
    return cv2.remap(view, columns, _ROWS, cv2.INTER_LINEAR)
