"""A new version of a method, rolled out to the hub and then to one gate at a time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from edged.daemon.gate.hub_link import run_remote_call
from edged.enrollment.enroll import enroll
from edged.gallery.cache import GalleryCache
from edged.operations import gates
from edged.operations.fleet import fleet_status
from edged.operations.gate_templates import make_templates
from edged.records.packing import pack_recording
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from tests.rig import people
from tests.rig.commands import edged
from tests.rig.waiting import eventually

TRAIT = Trait.MMW_BODY


def gallery_cache_of(site, is_upgraded):
    made = GalleryCache(site.config, site.database, site.roster)
    if is_upgraded:
        [configured] = Catalog({}).methods([TRAIT])
        newer = replace(configured.method, version=configured.method.version + 1)
        made.catalog._chosen[TRAIT] = [replace(configured, method=newer)]
    return made


def run_version(gate, is_upgraded):
    """Restarts it, and returns whom it can then recognise."""
    gate.stamps = (gallery_cache_of(gate.site, is_upgraded).catalog.methods([TRAIT])[0].stamp,)
    gate.restart()
    return sorted(gallery_cache_of(gate.site, is_upgraded).gallery().people)


def enrol(fleet, seed, visit, **options):
    recording = pack_recording(people.recording(TRAIT, seed, visit))
    samples = [{"trait": TRAIT, "source": "", "recording": recording}]
    applicant = {"person": f"p{seed}", "name": None, "groups": ["everywhere"], "samples": samples}
    enroll(fleet.site, iter([applicant]), force=True, **options)


@pytest.fixture
def pair(fleet):
    """Two gates on the old version, under a hub on the new."""
    made = fleet.add_gate("north"), fleet.add_gate("south")
    for gate in made:
        run_version(gate, False)
    for seed in (0, 1):
        enrol(fleet, seed, 0)
    fleet.settle()
    fleet.site.gallery_cache = gallery_cache_of(fleet.site, True)
    fleet.site.gallery_cache.rebuild()
    return made


def test_old_templates_last_until_no_gate_needs_them_and_an_outage_locks_nobody_out(fleet, pair):
    north, south = pair
    enrol(fleet, 0, 1)
    fleet.settle()
    assert run_version(north, True) == ["p0", "p1"]
    fleet.settle()
    fleet.site.gallery_cache.rebuild()
    fleet.settle()
    assert run_version(south, False) == ["p0", "p1"]

    assert run_version(south, True) == ["p0", "p1"]
    fleet.settle()
    fleet.site.gallery_cache.rebuild()
    fleet.settle()
    for roster in (fleet.roster, north.roster, south.roster):
        assert {stamp for each in roster.all_digests().values() for stamp in each} == {
            *north.stamps
        }


def test_whom_an_old_gate_cannot_recognise_is_shown(fleet, pair):
    enrol(fleet, 2, 0)
    enrol(fleet, 1, 1, replace=True)
    fleet.settle()
    assert run_version(pair[0], False) == ["p0"]
    assert fleet_status(fleet.site)["gates"][0]["lacks_templates"] == {pair[0].stamps[0]: 2}
    (gallery_cache := gallery_cache_of(pair[0].site, False)).gallery()
    assert gallery_cache.fault.startswith("those of 2 people ")
    status = edged("hub", "status", "--config", fleet.folder / "hub").out
    assert "cannot be recognised at: north, south" in status


def test_an_old_gate_makes_templates_for_newcomers_and_no_other_gate_gets_them(fleet, pair):
    north, south = pair
    enrol(fleet, 2, 0)
    fleet.settle()
    fleet.site.remote_calls = fleet.hub.remote_calls
    with ThreadPoolExecutor() as pool:
        making = pool.submit(make_templates, fleet.site, "north")
        call = eventually(lambda: fleet.exchange(north).update.errand)
        north.follower.remote_result = run_remote_call(north.site, call)
        fleet.exchange(north)
        assert making.result() == (1, 0)
    fleet.site.gallery_cache.rebuild()
    fleet.settle()
    assert run_version(north, False) == ["p0", "p1", "p2"]
    assert run_version(south, False) == ["p0", "p1"]
    assert not north.roster.samples("p2")
    lacking = [each["lacks_templates"] for each in fleet_status(fleet.site)["gates"]]
    assert lacking == [{}, {south.stamps[0]: 1}]

    gates.replace_gate(fleet.site, "north")
    fleet.site.gallery_cache.rebuild()
    assert len(fleet.roster.digests("p2")) == 1
