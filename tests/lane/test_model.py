"""Random comings and goings, with a recogniser that reads a name off each sample."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from edged.lane.lane import Lane, Recognition
from edged.lane.quality import AssessedSample
from edged.lane.settings import LaneSettings
from edged.lane.sighting import Offer, Sighting
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.records.verdict import Reason, Verdict
from sensors.recording import Recording

TRAITS = {"zone": [Trait.DEPTH_FACE], "face": [Trait.THERMAL_FACE]}
STAY = st.fixed_dictionaries(
    {
        "is_resident": st.booleans(),
        "gap": st.integers(0, 8),  # tenths of a second
        "length": st.integers(10, 70),
        "face_lingers": st.integers(0, 6),
        "company": st.sampled_from([range(0), range(5), range(6, 7)]),
    }
)


def timeline(stays):
    """For each tenth of a second: who the zone shows, how many, and whose face is in view."""
    zone, faces = [], {}
    for who, stay in enumerate(stays, start=1):
        zone += [(None, 0)] * stay["gap"]
        for at in range(stay["length"] + stay["face_lingers"]):
            faces.setdefault(len(zone) + at, who)
        zone += [(who, 1 + (at in stay["company"])) for at in range(stay["length"])]
    zone += [(None, 0)] * 30
    return [(who, people, faces.get(at)) for at, (who, people) in enumerate(zone)]


@settings(max_examples=60, deadline=None)
@given(st.lists(STAY, min_size=1, max_size=6), st.booleans())
def test_each_person_gets_one_decision_from_their_own_samples(stays, has_face):
    def assess_quality(sensor, offer):
        return AssessedSample(Sample(offer.trait, offer.recording, sensor), 1, "")

    def recognise(samples, claim, looks):
        (who,) = {int(each.image[0]) for each in samples}
        if stays[who - 1]["is_resident"] and claim in (None, str(who)):
            return Verdict(Reason.MATCH, 3, str(who))
        return Verdict(Reason.NO_MATCH, 3)

    lane = Lane(LaneSettings(), TRAITS, TRAITS, Recognition(assess_quality, recognise, 3))
    told, began = [], {}
    for at, (who, people, face) in enumerate([(None, 0, None), *timeline(stays)]):
        now_s = at / 10
        views = [("zone", who, people), ("face", face, int(bool(face)))]
        for sensor, shown, count in views[: 1 + has_face]:
            track = shown and began.setdefault((sensor, shown), now_s)
            offer = Offer(TRAITS[sensor][0], now_s, Recording(np.array([[shown or 0, at]])))
            offers = [offer] * (count == 1 and now_s - track > 0.35 and at % 2)
            digest = at * bool(count)
            lane.see(sensor, Sighting(now_s, count, track, offers, sensor == "zone", digest=digest))
        for outcome in lane.poll(now_s, TRAITS):
            told.append(outcome.verdict.person or outcome.verdict.reason)
            if person := outcome.verdict.person:
                assert (person, people) == (str(who), 1)
                lane.on_admitted(person, now_s)

    def expected(who, stay):
        if len(stay["company"]) > 1:
            return Reason.MULTIPLE_PEOPLE
        return str(who) if stay["is_resident"] else Reason.NO_MATCH

    assert told == [expected(who, stay) for who, stay in enumerate(stays, start=1)]
