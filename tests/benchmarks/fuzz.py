"""The long run of tests/fuzz: new random inputs each time, where CI tries a hundred fixed ones.

python tests/benchmarks/fuzz.py [INPUTS_A_PARSER] [PYTEST_OPTION...]
"""

import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings


def main(inputs=10_000, *options):
    settings.register_profile(
        "long",
        max_examples=int(inputs),
        derandomize=False,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    tests = str(Path(__file__).parents[1] / "fuzz")
    how = ["--hypothesis-profile=long", "--hypothesis-show-statistics", "--timeout=0"]
    how += ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
    return pytest.main([tests, *how, *options])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
