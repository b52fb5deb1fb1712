"""Packs samples and features into the form in which the store keeps them."""

import zlib
from collections.abc import Sequence

from edged.records.packing import pack, pack_recording, unpack, unpack_recording
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import Features


def pack_sample(sample: Sample) -> tuple[Trait, bytes]:
    return sample.trait, zlib.compress(pack_recording(sample.recording), level=1)


def unpack_sample(trait: Trait, packed: bytes) -> Sample:
    return Sample(trait, unpack_recording(zlib.decompress(packed)))


def pack_features(features: Sequence[Features]) -> bytes:
    return pack([[dict(each.arrays), each.quality] for each in features])


def unpack_features(packed: bytes) -> list[Features]:
    return [Features(arrays, quality) for arrays, quality in unpack(packed)]
