import shutil
from contextlib import closing

from edged.store.database import DATABASE_FILE, Database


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
