import numpy as np
import pytest

from edged.vision.least_squares import normal_equations, solve


@pytest.mark.parametrize("unknowns", [1, 6, 12])
def test_the_solution_is_numpys_and_unused_columns_are_ignored(unknowns):
    rows = np.random.default_rng(0).normal(size=(unknowns + 1, 120)).astype(np.float32)
    rows[:, 100:] = np.nan
    system = np.full((unknowns, unknowns + 1), np.nan)
    normal_equations(rows, 100, system)
    expected = np.linalg.lstsq(rows[:-1, :100].T, rows[-1, :100])[0]
    np.testing.assert_allclose(solve(system), expected, atol=1e-5)
