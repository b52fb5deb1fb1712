import shutil
from contextlib import closing

import pytest

from edged.records.change import Change
from edged.records.person import Person
from edged.store.database import DATABASE_FILE, Database
from edged.store.files import SNAPSHOTS
from edged.store.gallery_file import GalleryFile, GalleryFileRecord
from tests.rig.commands import edged
from tests.rig.fleet import open_site


def test_opening_empties_the_log_that_a_killed_process_left(tmp_path):
    (running := tmp_path / "running").mkdir()
    with closing(Database(running)) as database:
        database.put("name", "erased since")
        database.run("DELETE FROM meta WHERE name = 'name'")
        left = shutil.copytree(running, tmp_path / "left")
    log = left / f"{DATABASE_FILE}-wal"
    assert log.stat().st_size
    with closing(Database(left)):
        assert not log.stat().st_size


@pytest.mark.parametrize("basis", [["ada"], ["bob"]])
def test_the_next_command_finishes_an_erasure_that_was_killed_after_its_commit(tmp_path, basis):
    (config := tmp_path / "edged.toml").write_text('[gate]\nid = "main"')
    site, state = open_site(tmp_path), tmp_path / "state"
    record = GalleryFileRecord.new(["layout", "stamp"], 0, 0)
    with closing(site.database):
        site.roster.apply(Change(1, "enrolled", (Person("ada"), Person("bob"))))
        GalleryFile.create(state, record)
        with closing(GalleryFile(state, record)) as gallery_file:
            gallery_file.put(
                "stamp", [(id_, b"digest", b"code", b"entry") for id_ in ("ada", "bob")]
            )
        record.save(site.database, basis)
        (state / SNAPSHOTS).mkdir()
        site.roster.apply(Change(2, "erased", erased=("ada",)))

    assert edged("erase", "ada", "--config", config).refused("unknown person")
    assert not (state / SNAPSHOTS).exists()
    if basis == ["ada"]:
        assert not [*state.glob("gallery-*")]
    else:
        with closing(GalleryFile(state, record)) as gallery_file:
            left = gallery_file.run("SELECT person FROM entries UNION SELECT person FROM codes")
        assert left == [("bob",)]

    (state / SNAPSHOTS).mkdir()
    assert edged("people", "--config", config).status == 0
    assert (state / SNAPSHOTS).exists()
