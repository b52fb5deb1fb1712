from contextlib import closing

import pytest

from tests.rig.fleet import PaperFleet


@pytest.fixture
def fleet(tmp_path):
    with closing(PaperFleet(tmp_path)) as made:
        yield made


@pytest.fixture
def north(fleet):
    """A gate that is current, and holds Ada and Bob."""
    gate = fleet.add_gate("north")
    fleet.enrol("ada", "bob")
    fleet.settle()
    return gate
