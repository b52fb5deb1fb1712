import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def recordings():
    """The folder of public recordings; they are for evaluation only and are not in the project."""
    folder = os.environ.get("EDGED_DATA")
    if not folder or not Path(folder, "protocols").is_dir():
        pytest.skip("the recordings are absent: set EDGED_DATA")
    return Path(folder).resolve()
