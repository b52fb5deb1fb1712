import os
import shutil
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest

from sensors.contract import SensorContext
from sensors.drivers import folder
from sensors.drivers.folder import FolderSensor, FolderSettings
from sensors.errors import SensorLost
from sensors.recording import Medium
from tests.rig import people


@pytest.fixture
def scan(tmp_path):
    return people.save(tmp_path, 0)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def watch(inbox, medium=Medium.IMAGE, **keys):
    return closing(FolderSensor(FolderSettings(path=inbox, **keys), SensorContext(medium, None)))


def is_the_scan(frame):
    return np.array_equal(frame.recording.frames, people.recording("mmw_body", 0, 10).frames)


@pytest.mark.parametrize("put", [shutil.copy, shutil.copy2, shutil.move, os.link, os.symlink])
def test_a_file_is_read_once_however_it_arrives(inbox, scan, put):
    with watch(inbox) as sensor:
        put(scan, inbox / "SCAN.PNG")
        assert is_the_scan(sensor.read(5))
        assert sensor.read(0.05) is None
    assert (inbox / "SCAN.PNG").exists()


def test_files_waiting_at_start_up_are_left_alone_even_if_touched_or_renamed(inbox, scan):
    shutil.copy(scan, inbox / "old.png")
    with watch(inbox) as sensor:
        (inbox / "old.png").open("ab").close()
        (inbox / "old.png").touch()
        (inbox / "old.png").rename(inbox / "new.png")
        assert sensor.read(0.1) is None
    assert (inbox / "new.png").exists()


def test_a_file_still_open_for_writing_is_not_read(inbox, scan, monkeypatch):
    monkeypatch.setattr(folder, "PATIENCE_S", 0.01)
    with watch(inbox) as sensor:
        with (inbox / "slow.png").open("wb", buffering=0) as file:
            file.write(scan.read_bytes()[:999])
            assert sensor.read(0.2) is None
            file.write(scan.read_bytes()[999:])
        assert is_the_scan(sensor.read(5))


def test_a_file_written_in_several_sittings_is_read_once_whole(inbox, scan, monkeypatch):
    monkeypatch.setattr(folder, "PATIENCE_S", 60)
    with watch(inbox) as sensor:
        (inbox / "slow.png").write_bytes(scan.read_bytes()[:999])
        assert sensor.read(0.1) is None
        with (inbox / "slow.png").open("ab") as file:
            file.write(scan.read_bytes()[999:])
        assert is_the_scan(sensor.read(5))
        with (inbox / "slow.png").open("ab") as file:
            file.write(b"trailer")
        assert sensor.read(0.1) is None


def test_a_temporary_name_counts_only_once_renamed(inbox, scan):
    with watch(inbox) as sensor:
        shutil.copy(scan, inbox / "scan.png.part")
        shutil.copy(scan, inbox / "Thumbs.db")
        assert sensor.read(0.1) is None
        (inbox / "scan.png.part").rename(inbox / "scan.png")
        assert is_the_scan(sensor.read(5))


def test_a_scanner_may_reuse_one_name(inbox, scan):
    with watch(inbox) as sensor:
        for file in (scan, people.save(scan.parent, 1)):
            shutil.copy2(file, inbox / "latest.png")
            assert sensor.read(5).recording


@pytest.mark.parametrize("is_waiting", [True, False])
def test_an_old_file_stays_old_whatever_is_done_to_it(inbox, scan, is_waiting):
    old = inbox / "a.png"
    if is_waiting:
        shutil.copy(scan, old)
    with watch(inbox) as sensor:
        if not is_waiting:
            shutil.copy(scan, old)
            assert sensor.read(5)
        for disturb in (
            lambda: shutil.copy(scan, old),
            lambda: subprocess.run(["touch", "-m", old], check=True),
            lambda: (inbox / "latest.png").symlink_to(old),
            lambda: old.rename(inbox.parent / "away").rename(old),
            lambda: old.rename(inbox / "a.png~").rename(old),
        ):
            disturb()
            assert sensor.read(0.05) is None


def test_a_new_file_with_the_same_content_is_a_new_sample(inbox, scan):
    with watch(inbox) as sensor:
        for _ in range(4):
            shutil.copy2(scan, inbox.parent / "draft").replace(inbox / "a.png")
            assert sensor.read(5)
        for _ in range(2):
            (inbox / "a.png").unlink()
            shutil.copy2(scan, inbox / "a.png")
            subprocess.run(["touch", "-c", "-m", inbox / "a.png"], check=True)
            assert sensor.read(5)


def test_decided_files_are_deleted_from_a_folder_that_is_edgeds_own(inbox, scan):
    with watch(inbox, delete_decided=True) as sensor:
        (inbox / "a.png").symlink_to(scan)
        shutil.copy(scan, inbox / "b.png")
        assert sensor.read(5)
        assert sensor.read(5)
    assert not list(inbox.iterdir())
    assert scan.exists()


def test_what_arrived_while_nobody_watched_is_deleted_unread(inbox, scan, monkeypatch):
    monkeypatch.setattr(folder, "PATIENCE_S", 0)
    for name in ("walk", "own/scans", ".stfolder"):
        (inbox / name).mkdir(parents=True)
    for name in ("a.png", "b.png.part", ".c.png", "walk/1.png", "own/scans/1.png"):
        shutil.copy(scan, inbox / name)
    with watch(inbox, delete_decided=True) as sensor:
        assert sensor.read(0.05) is None
    assert {path.name for path in inbox.iterdir()} == {"own", ".stfolder"}


def test_what_is_unreadable_or_never_finished_is_deleted(inbox, scan, monkeypatch):
    monkeypatch.setattr(folder, "PATIENCE_S", 0.01)
    monkeypatch.setattr(folder, "_SWEEP_EVERY_S", 0)
    with watch(inbox, Medium.VIDEO, delete_decided=True) as sensor:
        (scan.parent / "walk").mkdir()
        (scan.parent / "walk" / "1.png").write_bytes(scan.read_bytes()[:999])
        (scan.parent / "walk").rename(inbox / "walk")
        assert sensor.read(5).problem
        shutil.copy(scan, inbox / "a.part")
        with (inbox / "open.avi").open("wb"):
            assert sensor.read(0.05) is None
            assert {path.name for path in inbox.iterdir()} == {"a.part", "open.avi"}
            monkeypatch.setattr(folder, "ABANDONED_S", 0)
            assert sensor.read(0.05) is None
            assert not list(inbox.iterdir())


def test_a_frame_carries_the_time_of_its_arrival_not_of_its_reading(inbox, scan):
    with watch(inbox) as sensor:
        shutil.copy2(scan, inbox)
        arrived_s = time.monotonic()
        time.sleep(0.3)
        assert sensor.read(5).captured_s < arrived_s + 0.1


def test_a_removed_folder_is_a_lost_sensor(inbox):
    with watch(inbox) as sensor, pytest.raises(SensorLost):
        inbox.rmdir()
        sensor.read(5)
