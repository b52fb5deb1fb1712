"""The tuned constants of the skeleton methods, in the order of their steps.

Where no other source is named, they were tuned on the simulator and the Kinect v1 and v2 walks
of docs/accuracy.md.
"""

# Tracking. Wobble is the summed error of a frame's bones, as a share of their summed length.
LEAST_FRAMES = 8
LEAST_S = 0.5
LONGEST_BRIDGE_S = 0.3  # a joint lost for longer is not interpolated
ALL_BONES_M = (2.0, 7.0)  # from anatomy: their sum is about 4.4 m in an adult
FAIR_WOBBLE = 0.1  # a Kinect v1 that sees a walker from the side stays under this
MOST_WOBBLE = 0.25  # a frame with more is dropped

# Viewpoint.
TURNED_M = 0.07  # one side this much nearer: turned by some 15°, more than walking sways
TURN_S = 0.5  # over which that depth is averaged

# Quality.
GOOD_S = 3.0  # quality rises up to here, and is poor under one stride
RESPONSIVE_PER_S = (3, 12)  # acceleration over speed; an unsmoothed Kinect gives 25 to 45
SLUGGISH_QUALITY = 0.3  # 0 to 1; the bones' lengths still show

# Posture windows, the features of `default`.
WINDOW_S = 1.0  # about one stride
MOST_WINDOWS = 40  # bounds the work and the size of a sample, however long the recording
JITTER_DETAIL = (0.01, 0.08, 0.75)  # metres with full detail and with none; the cost in raw score

# The discriminant, chosen by cross-validation over people.
LEAST_NOISE_M = 0.001  # of any measure, however many windows agree
PRIOR_NOISE_M = 0.003  # of any measure, until windows say otherwise
PRIOR_SWING_SHARE = 0.2  # and this share of its swing within a window
PRIOR_WINDOWS = 20  # the weight of those two
PRIOR_BETWEEN = 0.02  # variance between people along an unseen axis, in a gallery of one
OUTLIER_DISTANCE = 1.5  # times the median distance from the mean
# How far the gallery's mean is taken to be from everyone's, times the root of its people, by their
# number. Three to eight people span so few axes that many a stranger shares a direction with one.
MEAN_UNCERTAINTY = (2, 3, 8, 16), (3.0, 10.0, 10.0, 3.0)  # people, then the uncertainty at each
# These make one impostor pair in 1,000 score about 3, from 1 to 70 people.
UNSEEN_DIMENSIONS = 35
MOST_DIMENSIONS = 50

# Gait cycles, for the Kinect project's methods.
SMOOTHING_S = 0.06
HALF_STEP_S = 0.25
LEAST_RISE_M = 0.05  # of a step over the moment at which the feet pass
CYCLE_S = (0.6, 2.0)  # outside this, a step was missed or counted twice
METRES_PER_RADIAN = 0.3  # the arc at a limb's end, so that angles can stand beside lengths
METRES_PER_SECOND = 0.3  # the same for times
CYCLE_NOISE_M = 0.003  # the least by which a measure differs between two cycles of one person
LOW_QUALITY_COST = 0.35  # in raw score
