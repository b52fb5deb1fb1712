"""One simulated walk, as each tracker's logger would write it."""

import json

import numpy as np

from sensors.joints import Joint
from sensors.simulated.person import SimulatedPerson
from sensors.simulated.skeleton import posed_joints
from sensors.trackers import AZURE_JOINTS

TIMES_S = np.arange(12) / 30
WALK = posed_joints(SimulatedPerson.from_seed(1), 0, TIMES_S) + np.array([0.1, -1, 3])
# From the trackers' SDK headers.
V2_PLACES = [0, 1, 20, *range(3, 20)]
AZURE_PLACES = [0, 1, 3, 26, 5, 6, 7, 8, 12, 13, 14, 15, *range(18, 26)]


def among(walk, places, count):
    joints = np.full((len(walk), count, 3), 0.5)
    joints[:, places] = walk
    return joints


def line(delimiter, *cells):
    return delimiter.join(f"{c:.5f}" if isinstance(c, float) else str(c) for c in cells) + "\n"


def joint_lines(walk=WALK):
    names = [joint.name.title().replace("_", "-").replace("Centre", "Center") for joint in Joint]
    return "".join(line(";", names[j], *frame[j]) for frame in walk for j in reversed(Joint))


def v1_rows(walk=WALK, clock=range(190, 1000, 2)):
    return "".join(line("  ", n, *frame.ravel()) for n, frame in zip(clock, walk, strict=False))


def v2_rows(walk=WALK):
    z_up = among(walk, V2_PLACES, 25)[..., [0, 2, 1]] * [1, -1, 1]
    return "".join(
        line("\t", (59.9 + time) % 60, *np.column_stack([np.arange(25), frame]).ravel())
        for time, frame in zip(TIMES_S, z_up, strict=True)
    )


def azure(walk=WALK, bodies=(1,)):
    y_down = among(walk, AZURE_PLACES, 32) * [-1000, -1000, 1000]
    names = [f"{joint} ({part})" for joint in AZURE_JOINTS for part in "cxyz"]
    return line(";", "timestamp", "body_idx", *names) + "".join(
        line(";", round(time * 1e6), body, *np.column_stack([np.full(32, 2), frame]).ravel())
        for time, frame in zip(TIMES_S, y_down, strict=True)
        for body in bodies
    )


def kinectron(walk=WALK, bodies=("7",)):
    return json.dumps(
        [
            {
                "trackingId": body,
                "record_timestamp": time * 1000,
                "joints": [{"cameraX": x, "cameraY": y, "cameraZ": z} for x, y, z in frame],
            }
            for time, frame in zip(TIMES_S, among(walk, V2_PLACES, 25).tolist(), strict=True)
            for body in bodies
        ]
    )
