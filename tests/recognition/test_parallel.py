import threading

import pytest

from edged.recognition.parallel import map_in_parallel


def test_visit_after_visit_runs_on_the_same_few_threads():
    seen = {
        thread
        for _ in range(20)
        for thread in map_in_parallel(lambda _: threading.current_thread(), range(4), most=2)
    }
    assert len(seen) <= 2


def test_results_keep_their_order_and_the_first_error_is_raised():
    assert map_in_parallel(int, "312") == [3, 1, 2]
    with pytest.raises(ValueError, match="'x'"):
        map_in_parallel(int, "1xy")
