import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
DEPLOY = PROJECT / "deploy"


def run(program, *words):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *words], capture_output=True, text=True)


@pytest.fixture(params=["edged@north.service", "edged-hub.service"])
def unit(request, tmp_path):
    """As it is installed, but with this environment's programs, since they have to exist."""
    text = (DEPLOY / "systemd" / request.param.replace("@north", "@")).read_text()
    path = tmp_path / request.param
    path.write_text(text.replace("/opt/edged/current", sys.prefix))
    Path(f"{path}.d").mkdir()
    shutil.copy(DEPLOY / "systemd/sandbox.conf", f"{path}.d")
    return path


def test_systemd_finds_nothing_wrong_with_a_unit(unit):
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    assert (verified.returncode, verified.stderr) == (0, "")


def test_a_units_exposure_is_at_most_two_and_a_half(unit):
    scored = run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)
    assert scored.returncode == 0, scored.stdout


def test_the_scripts_pass_shellcheck():
    scripts = [DEPLOY / "install", DEPLOY / "edged", *Path(__file__).parent.glob("*.sh")]
    checked = run("shellcheck", *scripts)
    assert checked.returncode == 0, checked.stdout


def test_the_installer_installs_every_extra_that_a_controller_can_use():
    extras = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    [installed] = re.findall(r"^EXTRAS=(.*)", (DEPLOY / "install").read_text(), re.MULTILINE)
    assert set(installed.split(",")) == extras.keys() - {"demo", "test", "lint"}
