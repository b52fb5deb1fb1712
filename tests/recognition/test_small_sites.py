"""Recorded look-alikes at sites of a few people."""

import pytest

from edged.evaluation.samples import read_sample
from edged.recognition.features import extract_features
from edged.recognition.gallery import Gallery
from edged.recognition.recognise import recognise
from edged.recognition.settings import RecognitionSettings
from edged.records.trait import Trait
from edged.traits.catalog import Catalog


@pytest.mark.parametrize("enrolled", [2, 3, 4])
def test_a_look_alike_skeleton_is_not_admitted_at_a_site_of_five(recordings, enrolled):
    def walks(number):
        files = sorted(recordings.glob(f"kgbd-skeleton/Person{number:03}/?.txt.gz"))
        return [read_sample(Trait.SKELETON, file) for file in files]

    catalog = Catalog({})
    residents = {
        f"p{number}": extract_features(catalog, walks(number)[:enrolled])[0]
        for number in (125, 17, 157, 93, 9)
    }
    gallery = Gallery.fit(catalog.gallery_methods([Trait.SKELETON]), residents)

    def admitted(walk):
        return recognise(gallery, [walk], RecognitionSettings()).person

    assert [*map(admitted, walks(147))] == [None] * 5
    assert admitted(walks(9)[-1]) == "p9"
