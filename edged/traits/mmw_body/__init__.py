"""Body shape, from passive and active millimetre-wave scans."""

from dataclasses import replace

import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import TraitSpec
from edged.traits.mmw_body.body import body_box
from edged.traits.mmw_body.methods import MmwSettings, methods
from sensors.recording import Recording


def _crop(sample: Sample) -> Sample:
    return replace(sample, recording=Recording(np.stack([sample.image[body_box(sample.image)]])))


SPEC = TraitSpec(MmwSettings, methods, _crop)
