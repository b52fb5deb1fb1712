"""What is kept of an enrolment frame."""

from dataclasses import replace

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.depth_face.locate import locate_face
from edged.traits.depth_face.settings import DepthFaceSettings
from edged.traits.depth_face.surface import head_window, near_head


def crop_to_head(sample: Sample) -> Sample:
    """Blanks all but the head. The frame keeps its size, as its middle is the optical axis."""
    try:
        located = locate_face(sample.recording, DepthFaceSettings())
    except Unusable:
        # Extraction has the gate's settings, and the last word.
        return sample
    front_mm = located.surface.front_mm
    window = head_window(located.frame, front_mm)
    kept = np.zeros_like(sample.image)
    head = near_head(located.frame.depth_mm[window], front_mm) > 0
    kept[window][head] = sample.image[window][head]
    return replace(sample, recording=replace(sample.recording, frames=kept[None], times_s=None))
