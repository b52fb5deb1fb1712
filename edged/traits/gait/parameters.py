"""The tuned constants of the gait methods, in the order of their steps.

Where no other source is named, they were tuned on the simulator and the CASIA A and C
recordings.
"""

# Background, tuned on simulated video and checked on one real clip.
TRAINING_FRAMES = 20  # spread over the clip; neighbouring frames would add time but no knowledge
GAUSSIANS = 4  # in each pixel's mixture
MATCH_SIGMAS = 3.0
PRIOR_SIGMA = 7.0  # grey levels; covers a compressed camera's noise until a pixel shows its own
PRIOR_FRAMES = 6.0  # how much that guess weighs
BACKGROUND_WEIGHT = 0.5  # the heaviest components, up to this share of the time, are background
RECURRENCES = 4  # so is one that came back this often: leaves and flicker do, a walker does not
LEAST_ABSORBED_AREA_PX = 60  # of a walker that the background has learnt
ABSORBED_EDGE_RATIO = 1.5  # how much sharper the outline must be in the model

# Masks.
LEAST_FRAMES = 10
LEAST_HEIGHT_PX = 32
TWO_TONE_SHARE = 0.85  # of the pixels of ready silhouettes, even after JPEG or resizing
TONE_SPREAD = 0.04  # of the range of greys

# Regions. Lengths are shares of the body's height.
LEAST_REGION = 0.04  # of the largest region's area, to extend the body's box
GAP_ABOVE = 0.3
GAP_BESIDE = 0.05
THINNEST_HEAD = 0.09  # a thinner wisp above the body is clutter
WIDEST = 1.1  # a pair of legs at full stretch
NARROWEST = 0.28  # of a second person; a shaken camera leaves narrower streaks at upright edges
LEAST_BULK = 0.09  # area over height squared; people are near 0.17
SECOND_PERSON_AREA = 0.25  # of the walker's; a child beside an adult has a little more

# Tracking. Lengths are shares of the walker's height.
SECOND_PERSON_FRAMES = 5  # fewer can be a flash of noise
REACH = 0.05  # of a loose hand or foot, beyond the body's usual width
JITTER = 0.04  # of the head and feet about their course
GREATEST_DEVIATION = 0.3  # from the course; further off is something else
TREND_FRAMES = 8.0  # half a step or more, so that bobbing is not taken for a change of distance
GREATEST_RETURN = 0.5  # against the direction of the walk
GREATEST_REGROWTH = 0.45  # the same for the walker's size, as a natural logarithm
MOST_SPANNING = 0.5  # of the frames; a close crop may clip the toes at full stride

# Silhouettes.
STEADYING_FRAMES = 4.0  # the centroid jumps when a part of the body is lost; the body does not
CLEAR_TRAVEL = 0.9  # body heights across the frame; less is frontal, a treadmill or a crop
PROFILE_SWING = 1.3  # the shins' spread over the chest's: 2 in profile, 0.5 from the front
WIDEST_CHEST_PX = {True: 22, False: 30}  # in profile, and from the front; more is two people
LEAST_PRESENCE = 0.1  # of the walker's usual area; less in a frame is noise

# Cycles.
SHORTEST_PERIOD = 3.5  # frames; a step at 7 frames a second
MOST_RHYTHM_FRAMES = 200  # over more, a pace drifts out of step with every period tried
LEAST_SWING = 0.015  # root mean square change of the legs' blocks, as a share of full cover
LEAST_REGULARITY = 0.1  # a share of the legs' movement
LEAST_STEPS = 1.5

# Quality, which is full at the ample values.
AMPLE_STEPS = 4.0
AMPLE_STEP_FRAMES = 7.0  # about 14 frames a second
AMPLE_HEIGHT_PX = 100.0
AMPLE_COVER = 0.75  # the mean of the energy image, weighted by itself; holes and jitter lower it
HOPELESS_COVER = 0.3  # the same at a quality of 0

# Edge histograms, the features of `default`. These and the bands' constants were chosen on CASIA A
# and on half of the people of CASIA C. Pixels are those of a silhouette 120 tall.
STRETCHES = 4  # of one walk; their differences teach the matcher what to overlook
SWAY_PX = 5  # from the front, beyond the outline that half of the frames fill
BLUR_PX = 1.3
CELLS = (32, 5)  # down and across; a stride of another length stays within a wide cell
CELL_WIDTH_PX = 12
DIRECTIONS = 12
POWER = 2 / 3  # of the histograms; it lets edges count that only some frames show
MIRROR_WEIGHT = 0.4  # from the front; with more, strangers grow alike in a small gallery
LEVELS = 800  # to the length of a stretch's histograms, in the stored bytes
SHARPNESS = (1.32, 1.45)  # of a good recorded walk, from the front and in profile
EDGE_DETAIL = (1, 0.75, 0.15)  # shares of that with full detail and none; the cost in raw score
DETAIL_STEEPENING = 2.5  # times that cost beyond an ordinary loss

# Bands, the matcher of `default`.
BANDS = 8  # from head to feet, each with an equal say
COVERED = 1.2  # times its share of a walk's departure from the average; such a cell counts half
WITHIN_FLOOR = 2e-5  # the variance within a person in any direction, for histograms of unit length
BETWEEN_FLOOR = 0.15  # the sum of squares in any direction, over the gallery's bands of unit length
BETWEEN_ROWS = 256  # in a larger gallery that floor grows in step, so as not to magnify noise
LEAST_PLAIN_SHARE = 0.2  # of the score, from the comparison that needs no gallery
RARE_VIEW_MARGIN = 0.15  # in raw score; from a large gallery's threshold to that of one person
PLAIN_STRANGERS = (0.7, 0.5)  # the offset and factor that give that comparison the other's tail

# The paper's method, `pca-flda`.
PCA_COMPONENTS = 100
SHRINKAGE = 0.3  # 0 to 1; a few cycles a person leave the scatter within people singular
