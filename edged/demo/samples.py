"""Simulated people's samples as files."""

from pathlib import Path

from edged.demo.people import ENROLMENT_VISITS, NEWCOMER, RESIDENTS, Visitor, resident_id
from edged.records.progress import Progress
from edged.records.sample import medium_of
from edged.records.trait import Trait
from sensors.formats.write import write_recording
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson


def write_sample(stem: Path, trait: Trait, visitor: Visitor) -> Path:
    recording = capture(trait, SimulatedPerson.from_seed(visitor.seed), visitor.visit)
    return write_recording(stem, recording, medium_of(trait))


def write_samples(folder: Path, trait: Trait, progress: Progress) -> tuple[Path, Path]:
    """The residents as `enroll --from` reads them. Returns a resident's and a stranger's visit."""
    for seed in range(RESIDENTS):
        progress("Simulating", seed, RESIDENTS)
        for visit in range(ENROLMENT_VISITS):
            stem = folder / "people" / resident_id(seed) / trait / str(visit + 1)
            write_sample(stem, trait, Visitor(seed, visit))
    return (
        write_sample(folder / "resident", trait, Visitor(0, ENROLMENT_VISITS)),
        write_sample(folder / "stranger", trait, Visitor(NEWCOMER, ENROLMENT_VISITS)),
    )
