"""Lets methods that run together find and turn a face once."""

import weakref

from edged.records.sample import Sample
from edged.traits.depth_face.face import Face, read_face
from edged.traits.depth_face.settings import DepthFaceSettings
from edged.traits.trace import Trace


class SharedFaces:
    """Lets methods that run together find and turn a face once.

    A face is remembered only as long as its sample exists, so no probe is kept.
    """

    def __init__(self, settings: DepthFaceSettings) -> None:
        self._settings = settings
        self._faces: dict[int, Face] = {}

    def read(self, sample: Sample, trace: Trace) -> Face:
        face = self._faces.get(id(sample))
        if face is None or trace.wanted:
            face = self._faces[id(sample)] = read_face(sample, self._settings, trace)
            weakref.finalize(sample, self._faces.pop, id(sample), None)
        return face
