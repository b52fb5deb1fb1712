"""Reads a sample of a trait from a file."""

from pathlib import Path

from edged.records.errors import Unusable
from edged.records.sample import Sample, medium_of
from edged.records.trait import Trait
from sensors.errors import BadRecording
from sensors.formats.read import read_recording


def read_sample(trait: Trait, path: Path) -> Sample:
    try:
        return Sample(trait, read_recording(path, medium_of(trait)))
    except BadRecording as error:
        raise Unusable(f"{path}: {error}") from None
