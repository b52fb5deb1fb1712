"""Simulated people's samples as files."""

import functools

from PIL import Image

from sensors.formats.skeleton import write_skeleton
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson

RESIDENTS = 12
STRANGER = 1000
PROBE = 10  # a visit that is never enrolled


@functools.cache
def recording(trait, seed, visit):
    return capture(trait, SimulatedPerson.from_seed(seed), visit)


def save(folder, seed, visit=PROBE, trait="mmw_body"):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{trait}-{seed}-{visit}.{'txt' if trait == 'skeleton' else 'png'}"
    if trait == "skeleton":
        write_skeleton(path, recording(trait, seed, visit))
    else:
        Image.fromarray(recording(trait, seed, visit).frames[0]).save(path, compress_level=1)
    return path


def save_residents(folder, traits=("mmw_body",), seeds=range(RESIDENTS)):
    """As `enroll --from` reads them; person n is called pn."""
    for seed in seeds:
        for trait in traits:
            for visit in range(3):
                save(folder / f"p{seed}" / trait, seed, visit, trait)
    return folder
