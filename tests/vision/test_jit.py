import os
import subprocess
import sys

KERNEL = """
from edged.vision.jit import kernel
from trait.parameters import GAIN

@kernel
def gain():
    return GAIN
"""


def test_a_cached_kernel_follows_a_changed_parameter(tmp_path):
    steps = tmp_path / "trait" / "steps"
    steps.mkdir(parents=True)
    (steps.parent / "__init__.py").touch()
    (steps / "__init__.py").write_text(KERNEL)
    command = [sys.executable, "-B", "-c", "from trait.steps import gain; print(gain())"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for gain in (2, 3):
        (steps.parent / "parameters.py").write_text(f"GAIN = {gain}\n")
        assert int(subprocess.check_output(command, cwd=tmp_path, env=env, timeout=120)) == gain
        assert list((tmp_path / "cache").rglob("*.nbc"))
