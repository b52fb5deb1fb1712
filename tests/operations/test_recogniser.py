from contextlib import closing
from types import SimpleNamespace

from edged.config.model import Config
from edged.operations import recogniser
from edged.operations.rebuild import packed_by_stamp
from edged.operations.site import Site
from edged.recognition import fitting, gallery
from edged.recognition.trials import shuffled
from edged.records.change import Change
from edged.records.person import Person
from edged.store.database import Database
from tests.rig import vectors
from tests.rig.vectors import vector_norms  # noqa: F401

METHODS = [vectors.method()]


def started(site):
    made = recogniser.Recogniser(site.config, site.database, site.roster)
    made.catalog = SimpleNamespace(gallery_methods=lambda traits: METHODS)
    made.is_live = True
    made.gallery()
    return made


def store(site, enrolled):
    packed = {person: packed_by_stamp(each) for person, each in enrolled.items()}
    site.roster.apply(Change(site.roster.version + 1, "enrolled", (*map(Person, packed),), packed))


def taken_for(running, seed):
    return vectors.verdict(running.gallery(), [vectors.sample(seed)]).person


def test_a_large_site_decides_from_its_start_and_refits_drop_old_features(tmp_path, monkeypatch):
    for module in (gallery, recogniser):
        monkeypatch.setattr(module, "STOPGAP_PEOPLE", 500)
    monkeypatch.setattr(fitting, "MOST_FITTED", 300)
    enrolled = vectors.enrolled(METHODS, range(520))
    person = shuffled(enrolled)[-1]  # the model is not fitted to them
    seed = int(person[1:])
    with closing(Database(tmp_path)) as database:
        site = Site(Config.model_validate({"gate": {"id": "north"}}), database)
        store(site, enrolled)
        assert not started(site).refit_wanted.is_set()

        running = started(site)
        assert running.refit_wanted.is_set()  # to replace the stopgap
        assert taken_for(running, seed) == person
        running.refit()

        store(site, {person: vectors.features(METHODS, vectors.STRANGER)})
        running.refit()
        assert taken_for(running, seed) is None
        assert taken_for(running, vectors.STRANGER) == person
