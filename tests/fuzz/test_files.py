"""A damaged file gives a sound result or a refusal of one line, and nothing else."""

import gzip
import io
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from PIL import Image

from edged.config.load import load_config
from edged.evaluation.protocol import read_protocol
from edged.records.errors import BadInput
from sensors.errors import BadRecording
from sensors.formats.read import read_recording
from sensors.recording import Medium
from tests.rig import skeleton_files as walks
from tests.rig.commands import edged
from tests.rig.flir import flir_jpeg, flir_segments
from tests.rig.mutation import damaged, damaged_json

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:::PIL.*")

TABLES = [
    write().encode() for write in (walks.joint_lines, walks.v1_rows, walks.v2_rows, walks.azure)
]
PIXELS = np.arange(8 * 6 * 3).reshape(8, 6, 3)
CONFIGS = [each.read_bytes() for each in sorted((Path(__file__).parents[2] / "config").iterdir())]
PROTOCOL = b"trait,person,role,attempt,path\ngait,p1,enroll,,file\ngait,p1,probe,1,file\n"
PEOPLE = (
    b"person;name;groups;cards;factors;from;until;consent\n"
    b'007;Ada;everywhere;"1:23;4A";card;2027-01-31 08:00;31 Dec 2027;form 1\nb;Bob;;;;;;\n'
)


def picture(kind):
    Image.fromarray(PIXELS.astype(np.uint8)).save(saved := io.BytesIO(), kind)
    return saved.getvalue()


IMAGES = [
    *map(picture, ["PNG", "JPEG", "TIFF", "BMP", "GIF", "PPM", "WEBP"]),
    *(
        cv2.imencode(s, 300 * PIXELS.astype(np.uint16))[1].tobytes()
        for s in (".png", ".tif", ".ppm")
    ),
    *(flir_jpeg(flir_segments(stored=each)) for each in ("png", "raw")),
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "file"

    @contextmanager
    def saved(content):
        path.write_bytes(content)
        try:
            yield path
        except (BadRecording, BadInput) as refusal:
            assert str(refusal).isprintable()

    return saved


@given(
    damaged(*TABLES, gzip.compress(TABLES[0], mtime=0)) | damaged_json(walks.kinectron().encode())
)
def test_a_skeleton_file_gives_bounded_joints_at_growing_times(saved, content):
    with saved(content) as path:
        recording = read_recording(path, Medium.SKELETON)
        assert (recording.frames.shape[1:], recording.frames.dtype) == ((20, 3), np.float32)
        assert not np.isinf(recording.frames).any()
        if (times_s := recording.times_s) is not None:
            assert len(times_s) == len(recording.frames)
            assert np.isfinite(times_s).all()
            assert (np.diff(times_s) > 0).all()


@given(damaged(*IMAGES))
def test_an_image_gives_grey_or_eight_bit_colour(saved, content):
    with saved(content) as path:
        [pixels] = read_recording(path, Medium.IMAGE).frames
        assert pixels.size
        assert pixels.ndim == 2 or (pixels.shape[2], pixels.dtype) == (3, np.uint8)


@given(damaged(PROTOCOL))
def test_a_protocol_names_only_files_that_exist(saved, content):
    with saved(content) as path:
        attempts = read_protocol(path).attempts
        assert all(file.path.exists() for each in attempts for file in each.files)


@given(damaged(*CONFIGS))
def test_a_config_gives_a_gate_whose_id_is_one_level_of_a_topic(saved, content):
    with saved(content) as path:
        assert not set(load_config(path).gate.id) & set("/+#\0")


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    edged("init", folder := tmp_path_factory.mktemp("gate"))
    return folder


@given(damaged(PEOPLE))
def test_a_people_list_is_imported_or_refused(saved, config, content):
    with saved(content) as path:
        ran = edged("import-people", path, "--preview", "--config", config)
    assert ran.status in (0, 2)
    assert (ran.out + ran.err).replace("\n", "").isprintable()
