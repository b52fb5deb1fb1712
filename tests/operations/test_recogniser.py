"""A saved gallery decides as a freshly fitted one does, and keeps nobody who was erased."""

import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from edged.config.model import Config
from edged.operations import recogniser, refit, stored_gallery
from edged.operations.rebuild import packed_by_stamp
from edged.operations.site import Site
from edged.recognition import fitting
from edged.recognition.gallery import Gallery
from edged.recognition.trials import shuffled
from edged.records.change import Change
from edged.records.errors import StoreFailed
from edged.records.person import Person
from edged.store.database import Database
from edged.store.generation import Generation, GenerationRecord
from tests.rig import vectors
from tests.rig.vectors import vector_norms  # noqa: F401
from tests.rig.waiting import eventually

METHODS = [vectors.method(vectors.FACE), vectors.method(vectors.EYE)]
CATALOG = SimpleNamespace(gallery_methods=lambda traits: METHODS)
LARGE = 520
ORDER = shuffled(f"p{seed}" for seed in range(LARGE))
FITTED, UNSEEN = ORDER[150], ORDER[-1]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Its made-up methods exist in this process only, so it refits here."""
    for module in (refit, stored_gallery):
        monkeypatch.setattr(module, "MOST_HELD", 500)
    monkeypatch.setattr(fitting, "MOST_FITTED", 300)
    monkeypatch.setattr(
        recogniser, "refit_apart", lambda config, saved, *_: refit.refit(config, CATALOG, saved)
    )
    config = Config.model_validate({"gate": {"id": "north", "state_dir": str(tmp_path)}})
    with closing(Database(tmp_path)) as database:
        yield Site(config, database)


def started(site):
    made = recogniser.Recogniser(site.config, site.database, site.roster)
    made.catalog, made.is_live = CATALOG, True
    made.gallery()
    return made


def store(site, enrolled):
    packed = {person: packed_by_stamp(each) for person, each in enrolled.items()}
    site.roster.apply(Change(site.roster.version + 1, "enrolled", (*map(Person, packed),), packed))
    return enrolled


def erase(site, running, person):
    site.roster.apply(Change(site.roster.version + 1, "erased", erased=(person,)))
    running.catch_up({person: {}})


def verdict(gallery, seed):
    return vectors.verdict(gallery, [vectors.sample(seed, t) for t in (vectors.FACE, vectors.EYE)])


def taken_for(running, seed):
    return verdict(running.gallery(), seed).person


def files(site):
    return [path.name for path in site.config.gate.state_dir.glob("gallery-*.db")]


@pytest.mark.parametrize("size", [6, 350, LARGE])
def test_a_restart_changes_no_verdict_and_fits_nothing(site, size, monkeypatch):
    fitted = Gallery.fit(METHODS, store(site, vectors.enrolled(METHODS, range(size))))
    started(site)
    monkeypatch.delattr(refit, "fit_index")
    gallery = started(site).gallery()
    assert len(gallery.indexes[METHODS[0].stamp].held) == (32 if size == LARGE else size)
    for seed in (0, size - 1, vectors.STRANGER):
        ours, theirs = verdict(gallery, seed), verdict(fitted, seed)
        assert ours.person == theirs.person == (f"p{seed}" if seed < size else None)
        assert ours.fused_score == pytest.approx(theirs.fused_score)


@pytest.mark.parametrize(("size", "is_model_kept"), [(350, False), (LARGE, True)])
def test_new_features_replace_the_old_at_once_and_for_good(site, size, is_model_kept):
    store(site, vectors.enrolled(METHODS, range(size)))
    running, before = started(site), files(site)
    running.catch_up(store(site, {"p7": vectors.features(METHODS, vectors.STRANGER)}))
    assert (taken_for(running, 7), taken_for(running, vectors.STRANGER)) == (None, "p7")
    running.refit()
    for each in (running, started(site)):
        assert (taken_for(each, 7), taken_for(each, vectors.STRANGER)) == (None, "p7")
    assert (len(files(site)), files(site) == before) == (1, is_model_kept)


def test_erasing_takes_someones_entries_and_any_model_fitted_to_them(site):
    store(site, vectors.enrolled(METHODS, range(LARGE)))
    running, state_dir = started(site), site.config.gate.state_dir
    erase(site, running, UNSEEN)
    with closing(Generation(state_dir, GenerationRecord.saved(site.database))) as generation:
        left = generation.run("SELECT person FROM entries UNION SELECT person FROM codes")
    assert {person for (person,) in left} == {*ORDER} - {UNSEEN}

    erase(site, running, FITTED)
    assert GenerationRecord.saved(site.database) is None
    seeds = [int(person[1:]) for person in (UNSEEN, FITTED, ORDER[0])]
    assert [taken_for(running, seed) for seed in seeds] == [None, None, ORDER[0]]
    running.refit()
    assert files(site) == [GenerationRecord.saved(site.database).file]


def test_changes_made_during_a_refit_outlast_it(site, monkeypatch):
    store(site, vectors.enrolled(METHODS, range(LARGE)))
    running, refit_apart = started(site), recogniser.refit_apart
    site.roster.forget_learnt()

    def interrupted(*arguments):
        made = refit_apart(*arguments)
        erase(site, running, FITTED)
        running.catch_up(store(site, {"new": vectors.features(METHODS, vectors.STRANGER)}))
        return made

    monkeypatch.setattr(recogniser, "refit_apart", interrupted)
    running.refit()
    assert taken_for(running, int(FITTED[1:])) is None
    assert taken_for(running, vectors.STRANGER) == "new"
    assert GenerationRecord.saved(site.database) is None
    assert running.refit_wanted.is_set()


def test_a_damaged_or_missing_generation_is_fitted_again(site):
    store(site, vectors.enrolled(METHODS, range(LARGE)))
    started(site)
    (site.config.gate.state_dir / files(site)[0]).unlink()
    running = started(site)
    assert taken_for(running, 7) == "p7"

    damaged = site.config.gate.state_dir / files(site)[0]
    with damaged.open("r+b") as file:
        file.write(bytes(damaged.stat().st_size))
    running._snapshot.generation.run("PRAGMA shrink_memory")
    with pytest.raises(StoreFailed):
        taken_for(running, 7)
    stopping = threading.Event()
    refitting = threading.Thread(target=running.keep_fitted, args=[stopping])
    refitting.start()
    eventually(lambda: not damaged.exists())
    stopping.set()
    refitting.join()
    assert taken_for(running, 7) == "p7"
