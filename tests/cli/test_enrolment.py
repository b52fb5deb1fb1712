import subprocess
import sys

import pytest
from PIL import Image

from tests.rig import people
from tests.rig.commands import Ran, edged


@pytest.fixture
def run(tmp_path):
    def command(*words):
        return edged(*words, "--config", tmp_path / "site/edged.toml")

    edged("init", tmp_path / "site")
    residents = people.save_residents(tmp_path / "people", seeds=range(5))
    assert command("enroll", "--from", residents).status == 0
    return command


def scans(folder, seed, visits=(5, 6, 7)):
    return [f"mmw_body={people.save(folder, seed, visit)}" for visit in visits]


def test_a_mistyped_id_lets_nobody_in(run, tmp_path):
    theirs = scans(tmp_path, people.STRANGER)
    refused = run("enroll", "p1", *theirs)
    assert refused.refused("p1 is already enrolled") and refused.refused("wrong, add --force")
    folder = people.save_residents(tmp_path / "more", seeds=[people.STRANGER, 50])
    (folder / f"p{people.STRANGER}").rename(folder / "p1")
    assert run("enroll", "--from", folder).refused("p1 is already enrolled")
    assert [each["samples"] for each in run("people", "--json").json()] == [{"mmw_body": 3}] * 5
    assert run("enroll", "p1", *scans(tmp_path, 1)).status == 0
    assert run("enroll", "p1", *theirs, "--force").status == 0
    assert run("enroll", "p2", *scans(tmp_path, 50), "--replace").status == 0


@pytest.mark.parametrize("option", ["--force", "--replace"])
def test_a_revoked_person_enters_under_no_other_id(run, tmp_path, option):
    run("revoke", "p1")
    for person in ("new", "p2"):
        assert run("enroll", person, *scans(tmp_path, 1), option).refused("p1, who is revoked")
    assert run("enroll", "p1", *scans(tmp_path, 50), "--replace").refused("not look like theirs")
    assert run("enroll", "new", *scans(tmp_path, 50), option).status == 0


def test_identify_accepts_no_claim_of_someone_who_needs_a_pin(run, tmp_path):
    config = tmp_path / "site/edged.toml"
    config.write_text(f'{config.read_text()}\n[access]\nfactors = "card+pin"\n')
    [scan] = scans(tmp_path, 1, [people.PROBE])
    assert run("identify", scan, "--json").json()["reason"] == "card_required"
    assert run("identify", scan, "--claim", "p1", "--json").json()["reason"] == "incomplete"


_CAPPED = """
import re, resource, sys
import edged.operations.identify, edged.enrollment.enroll, edged.traits.thermal_face
from edged.cli.main import main
size_kb = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (1000 * size_kb + int(sys.argv.pop(1)) * 10**6,) * 2)
main()
"""


@pytest.mark.parametrize("spare_mb", [40, 140])  # it runs out in reading, and after
def test_a_large_image_with_little_memory_is_refused_in_one_line(tmp_path, spare_mb):
    edged("init", tmp_path)
    Image.radial_gradient("L").resize((7000, 7000)).save(tmp_path / "a.png", compress_level=1)
    command = [sys.executable, "-c", _CAPPED, str(spare_mb), "enroll", "p0", "thermal_face=a.png"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert Ran(ran.returncode, ran.stdout, ran.stderr).refused("not enough memory")
