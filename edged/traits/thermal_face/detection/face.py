"""Finds the one face in a thermal frame."""

import cmath
from dataclasses import dataclass, replace

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.face_measures import FaceMeasures, measure_face
from edged.traits.thermal_face.detection.head import Head, fit_head, skin_like
from edged.traits.thermal_face.detection.ovals import warm_ovals
from edged.traits.thermal_face.detection.pose import Pose
from edged.traits.thermal_face.detection.warmth import warmth_of
from edged.traits.trace import NO_TRACE, Trace
from edged.vision.arrays import Array
from edged.vision.drawing import with_lines


@dataclass(frozen=True)
class Face:
    """Holds a detected face and the frame that shows it."""

    warmth: Array  # the whole frame
    head: Head
    measures: FaceMeasures

    def view(self, head_px: float, size: tuple[int, int]) -> Array:
        return self.head.view(self.warmth, head_px, size)


def find_face(sample: Sample, trace: Trace) -> Face:
    """Returns the frame's only face, or raises Unusable with the reason."""
    warmth = warmth_of(sample.image)
    faces = _faces(warmth)
    if len(faces) > 1:
        raise Unusable(f"{len(faces)} faces in the thermal image; one person at a time")
    if not faces and _faces(warmth.max() - warmth):
        raise Unusable(
            "the face is darker than its surroundings; "
            "this is not a thermal image, or the camera is set to black-hot instead of white-hot"
        )
    if not faces:
        raise Unusable(
            "no face in the thermal image; look at the camera, "
            f"with the whole head in view and at least {params.LEAST_HEAD_PX} pixels wide"
        )
    head = faces[0].head
    trace.picture(
        "face found", lambda: with_lines(np.minimum(warmth, 1.2 * head.skin), [head.pose.outline()])
    )
    return faces[0]


def crop_to_face(sample: Sample) -> Sample:
    """Returns the sample cut down to a square around the head."""
    pose = find_face(sample, NO_TRACE).head.pose
    reach = params.KEPT_HEAD_WIDTHS * pose.width
    rows, columns = (slice(max(int(at - reach), 0), int(at + reach) + 1) for at in (pose.y, pose.x))
    frames = sample.recording.frames[:1, rows, columns].copy()
    return replace(sample, recording=replace(sample.recording, frames=frames, times_s=None))


def _faces(warmth: Array) -> list[Face]:
    faces: list[Face] = []
    for oval in warm_ovals(warmth):
        if any(face.measures.is_clear and _overlap(face.head.pose, oval.pose) for face in faces):
            continue
        head = fit_head(warmth, oval.pose)
        if head is None or head.pose.width < params.LEAST_HEAD_PX:
            continue
        measures = measure_face(warmth, head, oval.agreement)
        if measures is not None and measures.is_face:
            faces.append(Face(warmth, head, measures))
    apart: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.measures.overall):
        if not any(_overlap(face.head.pose, other.head.pose) for other in apart):
            apart.append(face)
    if len(apart) < 2:
        return apart
    # People's skin is about equally warm, and a round lamp's is not.
    surest = min(apart, key=lambda face: face.measures.outliers).head
    return [face for face in apart if skin_like(surest.relative(np.array(face.head.skin)), 0.5)]


def _overlap(one: Pose, other: Pose) -> bool:
    """Returns whether two ovals lie on one head, as a warm cheek, chin or neck is an oval too."""
    narrow, wide = sorted((one, other), key=lambda pose: pose.width)
    offset = complex(narrow.x - wide.x, narrow.y - wide.y) * cmath.rect(1 / wide.width, -wide.tilt)
    return abs(offset.real) < 0.7 and abs(offset.imag) < 1.3
