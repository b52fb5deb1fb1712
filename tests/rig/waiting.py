import time

# Only a bound on a hang: tests assert what happens, and benchmarks how fast.
PATIENCE_S = 60


def eventually(condition, patience_s=PATIENCE_S):
    """The condition's first true value."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value
