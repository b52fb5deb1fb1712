from hypothesis import given
from hypothesis import strategies as st

from edged.lane.visits import Visits
from sensors.frame import Frame

BOTH = ("a", "b")


def play(arrivals, working=BOTH):
    """Each arrival is a sensor, a capture time and perhaps a later time of arrival."""
    visits, ended = Visits(2), []
    for sensor, captured_s, *arrived_s in arrivals:
        now_s = arrived_s[0] if arrived_s else captured_s
        ended += visits.poll(now_s, working)
        ended += visits.add(sensor, Frame(captured_s))
        ended += visits.poll(now_s, working)
    return ended + visits.poll(1e9, working)


def summary(arrivals, working=BOTH):
    return ["".join(sorted(v.frames)) + "?" * v.doubtful for v in play(arrivals, working)]


def test_samples_close_in_time_are_one_visit():
    assert summary([("a", 0), ("b", 0.4), ("b", 1), ("a", 1.1)]) == ["ab", "ab"]


def test_a_lone_sensor_never_waits():
    assert summary([("a", 0), ("a", 0.1)], working=["a"]) == ["a", "a"]


def test_samples_far_apart_are_not_fused():
    assert summary([("a", 0), ("b", 2.2)]) == ["a", "b"]


def test_two_samples_from_one_sensor_make_the_visit_doubtful():
    assert summary([("a", 0), ("a", 0.5), ("b", 0.6), ("b", 1)]) == ["ab?"]


def test_a_sample_that_missed_its_visit_joins_no_other():
    assert summary([("a", 0), ("b", 1, 3), ("a", 3.1), ("b", 3.2)]) == ["a", "b?", "ab"]


def test_a_sample_halfway_between_two_people_is_doubtful():
    assert summary([("a", 0), ("b", 2.1), ("a", 3.8)]) == ["a", "ab?"]
    assert summary([("a", 0), ("b", 3), ("a", 3.1)]) == ["a", "ab"]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.floats(0, 20), st.floats(0, 4)), max_size=12))
def test_no_sample_is_used_twice_and_no_trusted_visit_outlasts_its_span(drawn):
    arrivals = sorted(((s, at, at + lag) for s, at, lag in drawn), key=lambda each: each[2])
    visits = play(arrivals, "abc")
    used = [id(frame) for visit in visits for frame in visit.frames.values()]
    assert len(used) == len(set(used))
    assert all(visit.last_s - visit.first_s <= 2 + 1e-9 for visit in visits if not visit.doubtful)
