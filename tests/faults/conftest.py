import pytest

from tests.rig.faulty_gate import FaultyGate


@pytest.fixture
def gate(tmp_path, broker):
    with FaultyGate(tmp_path / "gate", broker) as made:
        yield made
