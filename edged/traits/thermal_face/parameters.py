"""Holds the tuned constants of thermal faces, step by step.

Unless a comment names another source, a value was tuned on the simulator and the public thermal
recordings; which of them set which value is not known. Warmth is 0 beside the head and 1 on skin.
"""

import numpy as np

# --- Reading the frame ---
COLOURED_LEVELS = 24  # between a pixel's channels; JPEG and video leave less on grey
MOST_COLOURED_SHARE = 0.1  # room for a camera's logo and cursor

# --- Finding ovals ---
LEAST_HEAD_PX = 26  # across; under this an eye is three pixels wide
HEAD_HEIGHT = 1.36  # head widths from hairline or crown to chin
OVAL_SIZE_STEP = 1.17  # ratio of one width tried to the last
LEAST_SHARE_OF_FRAME = 1 / 12  # of the shorter side; bounds the work in a large frame
FAINT_EDGE = 0.15  # as a share of the frame's strong edges; such an edge counts half
LEAST_AGREEMENT = 0.42  # 1 where every edge around the oval is clear and points inwards
MOST_OVALS = 10

# --- Fitting the head ---
OUTLINE_SPREAD = 0.1  # of real outlines about the typical one, as a share of its radius
LENS_HEIGHT = 0.5  # head widths, at most
HOTTER_THAN_SKIN = 1.45  # warmth
MIRROR_PENALTY = 0.25  # share by which a mirror line at the end of its range must match better

# --- Telling a face from other ovals ---
# Each measure has the usual range of real faces, and then the possible one.
FACE_RANGES = {
    "agreement": ((0.58, 1), (0, 1)),
    "ovalness": ((0.8, 1), (0.72, 1)),
    "headroom": ((0.5, 1), (0.5, 1)),
    "sharpness": ((0.17, 0.5), (0.08, np.inf)),
    "pattern": ((0.008, 1), (0.0025, 1)),
    "flatness": ((5, np.inf), (0, np.inf)),
    "symmetry": ((0.52, np.inf), (0.18, np.inf)),
    "grain": ((0, 0.5), (0, 1.5)),
}
USUAL_PATTERN = 0.022  # a stronger one excuses no more grain
CLEAR_FACE = 0.45  # overall; no other oval in the same place need be tried
KEPT_HEAD_WIDTHS = 1.25  # from the middle of the head to each side of an enrolment crop

# --- Bare skin ---
# A lens is nearer the room's warmth than skin is. In a hot room cheeks come nearer too, which shows
# as a stronger pattern.
COLDEST_SKIN = (0.3, 0.58)
SKIN_PATTERNS = 14  # how far skin can lie under its typical warmth
LENS_RADIUS_PX = 3  # cold patches smaller than this are nostrils and brows

# --- Quality ---
GOOD_QUALITY = 0.7  # from here up there is nothing to advise
FLAT_WARMTH = 1e-5  # of the skin's warmth: rounding, and less than any camera resolves
GRAIN_PX = 0.8  # the blur that parts noise from pattern

# --- The `default` method's field ---
BLUR_PX = 1.2  # of a 64-pixel head: what a sharp and a soft camera both resolve
POOLING_PX = 0.6  # this and the next two are of a 32-pixel head
SHADING_PX = 3.0  # slopes broader than this come from the lens and the head's curve
CONTRAST_PX = 2.0  # the neighbourhood whose contrast is evened out
CONTRAST_FLOOR = 0.1  # as a share of the face's mean energy, so that flat skin stays faint
USUAL_DOME = 0.16  # few sharp faces have more
DOME_WEIGHT = 3.0  # set on simulated faces, which gain more from blur than recorded ones

# --- The `default` method's correlation ---
ZOOMS = (-0.08, 0, 0.08)  # shares of the size
WARP_TILTS = (-0.07, 0, 0.07)  # radians
SLIP_COST = np.float32(0.03)  # in correlation, for a patch that moves half a cell alone
POSE_BLEND = 0.025  # in correlation; poses this near the best blend in, so a code cannot jump
MOST_POSE_BLENDS = 4  # a pose further from the best would weigh under 2%

# --- The `default` method's matcher ---
MOST_VIEWS = 4  # of one person
COHORT = 16  # people against whom each view is scored at a small site
HALF_TRUSTED_COHORT = 2  # people
# From about 64 people on, their average face foretells how a view scores against strangers as
# well as the cohort does, for a fraction of the work.
LEAST_AVERAGED = 100
# Impostor scores rise by these shares of a view's score against the cohort, or the average face.
COHORT_WEIGHT, AVERAGE_WEIGHT = 0.8, 1.1
MOST_CODED = 256  # people from whom the code is learnt
CODE_DIMENSIONS = 128

# --- The `vessels` method's minutiae; "the paper" is Komari Alaei and Farsi (2015) ---
SKIN_LEVEL = 205  # as in the paper's table, so that its gap of 90 keeps its meaning
SPUR_PX = 4  # the longest spur that is pruned
LEAST_POINTS = 4
EM_ROUNDS = 20
LEAST_VARIANCE = 4.0  # grey levels squared; a blanked background has none
SKIN_RADIUS, BACKGROUND_RADIUS = 0.8, 1.2  # of the head's outline: the training areas
DIFFUSION_STEPS = 10
DIFFUSION_RATE = 0.2  # stable up to 0.25
EDGE_LEVELS = 6.0  # heat hardly flows across a larger step of grey
VESSEL_RADIUS_PX = 5  # of the top-hat's disc
VESSEL_SHARE = 0.45  # of the face; a share rather than a level, because cameras differ in gain
CLOSE_PX = 3  # points this near each other are one
NEIGHBOURHOOD_PX = 10  # the radius in which an edge of glasses or hair is sought
# The paper says once that a gap under 90 is fake; its table and its reasoning say over 90.
FAKE_GAP_LEVELS = 90

# --- The `vessels` method's matcher ---
SELECTION_FACTOR = 1.3  # the paper's: a kept point's likelihood exceeds the mean by this
MOST_IMAGES = 4  # as in the paper, which makes three the highest level
UNSTABLE_WEIGHT = 0.5  # added to every point's stability level
SPOT_PX = 2.0  # single pixels of two visits would never coincide
