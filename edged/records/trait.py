"""Names the traits that edged can recognise people by."""

from enum import StrEnum


class Trait(StrEnum):
    SKELETON = "skeleton"
    DEPTH_FACE = "depth_face"
    THERMAL_FACE = "thermal_face"
    MMW_BODY = "mmw_body"
    GAIT = "gait"
    FOOTPRINT = "footprint"
    FOOT_PRESSURE = "foot_pressure"
    RETINA = "retina"
