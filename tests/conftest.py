import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.rig.broker import Mosquitto
from tests.rig.gate import Gate

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="every test must run")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.option.fail_on_skip and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def recordings():
    """The folder of public recordings; they are for evaluation only and are not in the project."""
    folder = os.environ.get("EDGED_DATA")
    if not folder or not Path(folder, "protocols").is_dir():
        pytest.skip("the recordings are absent: set EDGED_DATA")
    return Path(folder).resolve()


@pytest.fixture
def short_pauses():
    """Stand-in devices answer from this process, so it must not stop to collect all it holds."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def broker(tmp_path, short_pauses):
    with Mosquitto(tmp_path / "broker") as running:
        yield running


@pytest.fixture
def gate(tmp_path, broker):
    with Gate(tmp_path / "gate", broker) as made:
        yield made
