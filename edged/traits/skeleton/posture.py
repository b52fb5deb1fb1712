"""Joint distances and heights, averaged over sliding windows."""

import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.matchers.vector import vector_features
from edged.traits.skeleton.bones import lengths
from edged.traits.skeleton.walk import tracked_walk
from edged.traits.trace import Trace


def extract_posture(sample: Sample, trace: Trace) -> Features:
    joints = tracked_walk(sample).joints
    first, second = np.triu_indices(joints.shape[1], 1)
    heights = joints[..., 1] - joints[..., 1].min(axis=1, keepdims=True)
    measures = np.hstack([lengths(joints[:, first] - joints[:, second]), heights])
    trace.picture("measures", lambda: measures)
    windows = np.array_split(measures, max(len(measures) // 30, 1))
    return vector_features(np.stack([window.mean(axis=0) for window in windows]), 1.0)
