"""The tuned constants of the foot_pressure method, in the order of its steps.

Where no other source is named, they were tuned on the simulator and the recorded steps of
docs/accuracy.md.
"""

# Contact.
NOISE_SIGMAS = 4.0
LIGHTEST_CONTACT = 0.15  # of the mean pressure under the foot
MAJOR_FORCE = 0.06  # of the whole: the heel and the ball bear more, a faulty cell less
TOE_REACH = 0.22  # beyond the major regions, as a share of their length
SPECK = 0.025  # of that length; narrower than any toe
LEAST_CELLS = 30
LEAST_LEVELS = 8  # fewer are an outline, or what is left of 16 bits cut to 8

# The bounds of a bare foot, with room to spare.
LEAST_LENGTH_CELLS = 16  # cells of about 15 mm
WIDTHS = (0.22, 0.48)  # of the length
HEEL_WIDTHS = (0.12, 0.3)  # of the length
WIDEST_HEEL = 0.92  # of the forefoot's width
LEAST_HEEL_SOLIDITY = 0.65  # the share of its hull that is pressed
LEAST_CONTRAST = 2.2  # ninth decile of pressure over first; a photograph or an outline is flat
GREATEST_CUT = 0.17  # of the length: more along the mat's edge, and part of the foot is missing

# The upright step.
CLEAR_SLOPE = 0.2  # a correlation; most feet give 0.4 to 0.7
BLUR_PX = 0.65  # about a cell of a 5 mm mat, so that where the cells fall does not matter
KNEE = 3.0  # per mean pressure: above a third of it, differences count as ratios

# Relief and its matching.
LOAD_BLUR_PX = 2.0  # coarser than this is how hard heel and ball came down, which follows speed
VARIANCE_FLOOR = 3e-4  # the matcher's, for rows of unit length
SPREAD = 0.2  # the same

# Quality, which is full at the ample values.
AMPLE_LENGTH_CELLS = 40  # resolves the small toes
AMPLE_TOE_SHARE = 0.04  # of the force
RELIEF_DETAIL = (0.39, 0.15, 0.22)  # roughness with full detail and none; the cost in raw score
