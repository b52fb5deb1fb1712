"""Recognises body shape in passive and active millimetre-wave scans."""

from edged.traits.contract import TraitSpec
from edged.traits.mmw_body.methods import MmwSettings, methods

# Scans are kept whole: the frame is what shows a resized copy, and one with a bystander is refused.
SPEC = TraitSpec(MmwSettings, methods)
