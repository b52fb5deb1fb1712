"""Simulated people's samples as files."""

import functools

from edged.demo.people import write_recording
from edged.records.sample import medium_of
from edged.records.trait import Trait
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson

RESIDENTS = 12
STRANGER = 1000
PROBE = 10  # a visit that is never enrolled


@functools.cache
def recording(trait, seed, visit):
    return capture(trait, SimulatedPerson.from_seed(seed), visit)


def save(folder, seed, visit=PROBE, trait="mmw_body"):
    stem = folder / f"{trait}-{seed}-{visit}"
    return write_recording(stem, recording(trait, seed, visit), medium_of(Trait(trait)))


def save_residents(folder, traits=("mmw_body",), seeds=range(RESIDENTS)):
    """As `enroll --from` reads them; person n is called pn."""
    for seed in seeds:
        for trait in traits:
            for visit in range(3):
                save(folder / f"p{seed}" / trait, seed, visit, trait)
    return folder
