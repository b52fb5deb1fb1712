"""Holds the tuned constants of the footprint methods, in the order of their steps.

No real sole was available. Where no other source is named, those of the foot and its sole were
tuned on the simulator, and those of ridges on the simulator and the FVC2002 fingerprints.
A period is the distance from one ridge to the next.
"""

# The foot.
LEAST_LENGTH_PX = 120  # under this the toes blur together
TOE_GAP = 0.2  # between a contact print and its loose toes, in roots of the sole's area
BREADTH = (0.27, 0.5)  # of the length; ANSUR II gives 0.376 ± 0.017
WIDEST_HEEL = 0.92  # of the ball's breadth; ANSUR II gives 0.72 ± 0.05
NARROWEST_END = 0.4  # of the ball's breadth; a standing person's head is narrower
LEAST_FILL = 0.65  # of the convex hull
FLAT = 0.002  # of the picture's range, half a grey level; skin varies by more

# The valleys between the toes, in heights of the upright picture.
VALLEY_BRIDGE = 0.04  # radius of a disc too large to enter a valley
LEAST_VALLEY_DEPTH = 0.006  # toes that touch still leave a notch
TOES_END = 0.33

# The square whose ridges are read.
RAY_DEGREES = (45, 55)  # from the valley line, on the big toe's side and the other; the paper's
BALL_BACK = 0.28  # of the length from the tip; ANSUR II has the ball's joint at 0.26
BALL_SIDE = 0.14  # of the length; about 60 ridges

# The sole's shape and texture. Pixels are those of the upright picture, about a millimetre.
EDGE_BANDS = 14  # behind the toes
TOE_BANDS = 12
TOE_WEIGHT = 0.5  # toes move more between visits than the edges do
LEAST_DISTANCE = 1e-3  # foot lengths: a quarter of a millimetre, under any camera's error
DETAIL_PX = (1.5, 5.0)  # keeps creases and marks; drops noise, and the light's slow changes
FAINTEST_TEXTURE = 0.01  # of the picture's range; a bare silhouette must not gain a texture
RIM_PX = 5  # the rim's shading only repeats the shape
CELL_PX = 3
SHIFT_CELLS = 1
CLEAR_MATCH = 0.35  # a correlation over four deviations above impostors'
CODE_WAVES = (14, 6)  # along and across
CODE_SHAPE_WEIGHT = 30  # beside a texture of unit length
TEXTURE_DETAIL = (0.8, 0.45, 1.8)  # roughness with full detail and none; the cost in raw score

# The ridge period.
BAND = 0.15  # half the width of the ridges' peak, in ln frequency
FLANK = 1.6  # times the frequency: outside the peak, and short of its harmonic
LEAST_PROMINENCE = 1.8  # over the flanks' power; noise and edges give about 1
LEAST_RIDGES = 12  # across the picture

# Ridge enhancement. Lengths are in periods.
LARGEST_SIDE = 80  # bounds time and memory; it holds about 200 minutiae
FLOW_SIGMA = 1.1  # bridges a crease, and still follows a core
ALONG_SIGMA = 0.65
ACROSS_SIGMA = 0.45
LEAST_AREA = 100  # square periods; less holds too few minutiae to tell people apart
FAINTEST_RIDGES = 0.15  # of the contrast of the clearest ridges
LEAST_CLARITY = 0.3  # 0 to 1
CLEAR = 0.3  # clarity times agreement of direction; noise gives about 0.05

# Minutiae and their descriptors. Lengths are in periods.
SPUR = 1.0
TRACK = 2.0  # along a ridge, to find a minutia's direction
CLOSEST = 0.8  # true minutiae are a ridge apart at least
EDGE_MARGIN = 0.5  # every ridge ends at the edge of the print
MOST_POINTS = 200
LEAST_POINTS = 5  # a grating or a ribbed mat has ridges but no minutiae
MOST_POINTS_AN_AREA = 0.3  # a clear square period; prints have up to 0.1, edges and text more
RINGS = ((2.2, 6), (4.4, 11), (6.8, 15))  # radius and places, about two periods apart each way
NEIGHBOUR_SPREAD = 1.2  # periods over which a neighbour counts at a place
FLOW_WEIGHT = 0.8  # beside 1 for the neighbours

# The shortlist's code of a close-up.
CODE_REACH = 10  # periods over which a pair's weight falls off, since skin stretches
SLOWEST_WAVE = 0.6  # radians a period; slower waves see only the outline of the print
FASTEST_WAVE = 2.2  # faster ones see only its stretching
HARMONICS = 5  # of the turn between the two headings

# Quality.
FULL_AREA = 900  # clear square periods for a quality of 1; a fingertip has about 600
FULL_LENGTH_PX = 600  # a foot this long shows its creases
BEST_WITHOUT_RIDGES = 0.6  # 0 to 1

# Ridge matching.
PAIR_DISTANCE = 1.1  # periods; a fork seen as an ending moves by about one
PAIR_ANGLE = 0.45  # radians
MOST_SCALE = 1.25  # a ratio; the period differs by a tenth from one patch to the next
PHASE_WINDOW = 5  # periods over which the difference should hold; 3 and 7 separated less well
BEND_REACH = 5.0  # periods over which a pair bends the alignment, as skin stretches
STIFFNESS = 0.02  # the weight of no bend, beside 1 for a pair on the spot
# These count as unmatched in every comparison, so that a small overlap cannot score highly.
PRIOR_AREA = 50.0  # square periods
PRIOR_POINTS = 8

# The mean and deviation of impostor scores. Those of ridges are from fingers; the others are
# simulated, so a site's own people soon outweigh them.
RIDGE_IMPOSTORS = (0.166, 0.03)
SOLE_IMPOSTORS = {"shape": (4.3, 0.42), "texture": (0.13, 0.05)}
SHIPPED_WEIGHT = 4  # people
