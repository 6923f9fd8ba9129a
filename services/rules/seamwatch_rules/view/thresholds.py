"""Every threshold of the view and of the rules that read it. One set serves all cameras.

Lengths are in pixels of a sample, which is about 160x90, in cells of 4x4 of them, or in blocks of 8x8. Speeds are in
pixels a second. An energy is the mean square of the compressed texture: ore has about 10, fine coal 2, and bare rubber
under 0.3. A likeness is a correlation.
"""

MOST, NEARLY_ALL = 0.6, 0.85
"""Shares by which one thing lies within another."""

# ---- The recent samples

SAMPLE_SECONDS = 0.25
WINDOW_SECONDS, MIN_WINDOW = 1.0, 4
"""Texture persists if it stays for this long and in this many samples, which moving texture does not do by chance."""
HISTORY_SECONDS = 3.5
"""The window, and the time before it in which an object's arrival is looked for."""
SOFT_LIMIT = 3.0
"""Grey levels. Stronger texture is compressed, or one bright lump or some printed text would outweigh all the rest."""
MIN_ENERGY = 0.7
"""Fainter texture may be the encoder's."""
PERSISTENCE = 2.2
"""How many times more of a pixel's energy must stay than change."""
MOTION_SHARE = 0.4
"""How much must change beside what stays, for a cell to move. Shake that is left over changes less."""
MIN_NOISE, MAX_NOISE, NOISE_MARGIN = 0.12, 0.6, 3.0
"""Noise is the change in the picture's quietest tenth, within these bounds. Motion is this many times more."""
CLOSE_LIKENESS = 0.8

# ---- The background and its landmarks

BACKGROUND_SAMPLES, BACKGROUND_LAG = 360, 7
"""It remembers a minute and a half, and learns each sample this many late."""
FAMILIAR = 0.6
"""The likeness to the background from which texture is nothing new."""
OBSTACLE_ENERGY = 6.0
"""Background this strong is something fixed, which may hide the belt."""
FIXED = 0.7
"""How often a landmark shows the background."""
MIN_STEADYING_SHARE, MIN_LANDMARK_SHARE = 0.015, 0.06
"""How much of the picture must be landmarks to take shake out by, and to notice a knock by."""
LANDMARK_SAMPLES = 12
"""It takes this many to know them."""
RESTLESS_SECONDS = 3.5
"""A cell that moves for longer is no landmark. A knock is over sooner."""
MAX_TEXT_ROWS, MAX_TEXT_WIDTH = 5, 0.6
"""A fixed strip on its own that is no higher (in cells) and no wider (of the picture) is printed text."""

# ---- Shake and knocks

MAX_SHAKE = 2.5
"""Without landmarks, a picture that goes further than this is flowing."""
MIN_ALIGNMENT = 0.45
"""The likeness under which two whole pictures are not of the same view."""
MIN_IN_PLACE = 0.25
"""The same for landmarks, some of which a person may hide."""
KNOCK, MAX_KNOCK = 3.5, 16
"""Landmarks further off than the first have moved: 2% of the picture's width. They are sought up to the second."""
PROVEN_SAMPLES, KNOCK_SECONDS = 5, 1.5
"""Until something has passed the landmarks this often, a knock must be this short..."""
MISTAKEN_SHARE = 0.15
"""...and this much of the picture must not have been taken for landmarks and then have run."""
MAX_RESTLESS_VIEW_SECONDS = 10.0
"""A view that does not come to rest in this time is learnt anew without an alarm."""
ACCEPT_SECONDS = 600
"""A moved camera with nothing drawn on its picture keeps its alarm for this long."""

# ---- The flow

MIN_FLOW_SAMPLES, FLOW_SAMPLES = 4, 1200
"""It is known after a second of running, and remembers five minutes."""
YOUNG_SAMPLES, REFIT_EVERY = 16, 6
"""Its velocities are fitted at every sample at first, and then at one in this many."""
RECENT_VECTORS, VECTORS_A_SAMPLE = 480, 20
"""What they are fitted to: at least the last six seconds."""
MIN_FIELD_VECTORS, MIN_FIELD_SHARE = 4, 0.2
"""How many of those must agree."""
OWN_VELOCITY_SAMPLES, OWN_VELOCITY_SHARE = 40, 0.15
"""A block that is followed this often, and always one way, has a velocity of its own."""
MIN_SPEED, MIN_FAINT_SHIFT = 0.8, 1.0
"""A slower block shows no direction. One that is too faint to count as moving must go this far between two frames."""
ALIGNED, CROSSING, SAME_PACE = 0.95, 0.7, 0.35
"""The cosines within which a motion is the flow's and beyond which it crosses it, and the share of its speed."""
SLOW_FLOW = 12
"""Under this speed, neighbouring samples are too alike to tell much."""
DENSE = 0.7
"""A flow is dense if its busiest cells carry something this often."""
FLOW_SHARE, DENSE_SHARE = 0.12, 0.3
"""A cell is in a flow, or in a dense one, if it carries something this often beside the busiest."""
CEASELESS_SECONDS = 4.5
"""A cell that moves for so long on end is in the flow, though it be too fast to follow."""
MIN_FLOW_CELLS, MIN_PIECE_SHARE = 30, 0.05
"""Less is a printed clock or a blinking lamp, as is a piece that carries less beside the largest."""
WHOLE_PICTURE_BLOCKS, MAX_DRIFT = 25, 22
"""With no landmarks, this many blocks that go slower than this may be the camera's own drift..."""
MIN_STEADY_SAMPLES, TRUSTED_SAMPLES = 8, 120
"""...until they have gone on as they went for the first number of samples. Its stop is trusted after the second."""

# ---- Whether the belt runs

MIN_CARRIED_BLOCKS, MIN_FAINT_BLOCKS, MIN_MOVING_CELLS = 2, 6, 10
"""It takes this much that moves with the flow; or, where motion cannot be followed, that moves at all."""
MOSTLY_MOVING, QUIET_BELT = 0.8, 0.05
"""Shares of cells that move."""
FULL_PACE = 0.7
"""A belt that goes slower than this share of its recent speed may be braking."""
STANDING_SHARE, MOVING_BESIDE_STANDING = 0.3, 0.75
"""With this much of the flow standing, and less moving than this share of that, the load has stopped."""
LONE_OBJECT_SECONDS, LONE_OBJECT_EXTENT = 4.0, 70
"""On a belt with no texture, what stops is stuck if something comes by in this time. A greater length is a load."""
JOINING_SECONDS = 1.7
"""The same wait behind a jam."""
BRAKING_SECONDS, STOP_SPREAD_SECONDS = 0.2, 1.1
"""How long after it seems to stand an object may still move, and how far apart in time a belt's load seems to stop."""
RESTART_SECONDS = 2.0
"""After a stop, nothing is stuck for this long."""
RESUMED_SECONDS = 0.7
"""A belt alarm clears once all has been well for this long."""
FIRST_MOTION_SECONDS, LUMPS_OF_A_LOAD = 3.0, 3
"""If nothing has flowed by then, this many still lumps are a loaded belt that stands."""
MIN_BASELINE_SAMPLES = 12
BARE_SHARE = 0.15
"""Of the energy that the flow has when loaded."""
EMPTY_SECONDS = 1.5
"""A buried blockage clears once the belt has been bare for this long."""

# ---- Patches: texture that is new and persists

MIN_PATCH_PIXELS, MIN_PATCH_ENERGY, MAX_PATCHES = 20, 1.2, 24
SMALL_PATCH_PIXELS = 70
"""Less may be only an edge of something."""
SAME_PATCH, CHANCE = 0.5, 1.3
"""The likeness from which a patch is still there, and what chance adds to it over the root of its pixels."""
PATCH_REACH, MAX_JITTER = 2, 0.9
"""How far around its place it is looked for, and how far it may be from the last sighting without a close likeness."""
STILL_SHARE = 0.2
"""Of the flow's speed at its place. What goes faster is not still, however slow that is in the picture."""
MAX_SPEED_ERROR = 0.35
"""What shake may add to its speed."""
MAX_STRAY = 2.5
"""A patch that is followed further than this has moved on."""
MIN_SOLIDITY, MIN_CROSS_GRAIN = 0.6, 28.0
"""The likeness of its steps along the flow, and the sum of their squares. A streak in the belt or its load has less."""
LOST_SECONDS, ABSORB_SECONDS = 0.8, 5.0
"""A patch that is no stall is forgotten after the first unseen, and is background the second after it was due."""
TOGETHER_SECONDS, MAX_PART_GAP = 0.45, 6
"""Patches that stop within this time and this near are one object, unless they are seen to have come apart."""

# ---- Holes: where the load is hidden by something with no texture

MIN_BUSY_ENERGY, BUSY = 1.2, 0.6
"""The load must change this much, and be carried through the place this often, for a hole to show."""
QUIET_SHARE, MAX_SEE_THROUGH = 0.16, 0.25
"""A hole changes by less than the first share of the usual, and the second of what it hides."""
MIN_HOLE_PIXELS, MAX_HOLE_PIXELS = 45, 1600
HOLE_FLOOR = 0.2
"""Beside this share of the load's energy, its own texture is blank."""
SHORE = 7
"""How near upstream of it the load must still be plain."""
GLARE = 228

# ---- Where a patch came from, and where it went

TRACE_SECONDS, RETRACE_SECONDS = 1.4, 2.6
"""At what age that is first looked for, and until what age again if the patch grows."""
MIN_VISIBLE = 0.35
"""The rest of it may be outside the picture, or behind something fixed."""
ARRIVED, SURELY_ARRIVED, BEYOND_SUSPICION = 0.62, 0.72, 0.86
"""Likenesses upstream, before it stopped: to follow it by, to accept it, and to accept a suspect."""
ARRIVAL_LEAD, ARRIVAL_DOUBT = 0.2, 0.06
"""A lesser likeness does if it is this much better than any off the flow. One that is this much worse does not."""
MIN_FIRST_LOOK, MIN_RIDING_PACE = 0.4, 0.5
"""It must be found just before it stopped, and at some time at this share of the flow's speed."""
LEFT_BY = 0.25
"""How much worse it must fit there now. A streak or a row of idlers fits as well as before."""
NEARBY, WAS_HERE = 5, 0.72
"""What was this near all along, with this likeness, has only shifted."""
UPRIGHT_RATIO, UPRIGHT_HEIGHT = 1.7, 22
"""A shape that is this much higher than wide, and this high, is suspect: it may be a person."""
RELIT, SHIFTED_SHARE, MAX_CROSSING_SHARE = 0.08, 0.08, 0.2
"""So is a patch that came with this change of light, this much that is new outside the flow, or this much crossing."""
DEPARTED, DEPARTURE_SECONDS = 0.75, 1.3
"""The likeness downstream, within this time, by which a stall has moved on."""
LONGEST_HIDER = 30
"""Once this length of load has gone by its place, it has gone too."""
MIN_COVER = 0.35
"""What comes to stand over a stall takes its place if it has this share of its cells and of its energy."""

# ---- Stalls

RAN_SECONDS = 0.45
"""For how long the belt must have run around an object that is stuck."""
MIN_PASSING = 7
"""How far it must have run."""
MIN_IN_FLOW = 0.6
"""The share of a stall that lies in the flow. Spillage and people lie mostly outside it."""
MAX_STALL_SHARE = 0.3
"""With no landmarks, a patch over more of the picture is the camera's having moved."""
UNPROVEN_FACTOR, MIN_OPAQUE_SECONDS, MIN_OPAQUE_SHARE = 1.5, 0.7, 0.25
"""A patch that was not seen to arrive must stand this many times as long, and be seen to hide the load."""
MIN_PATCH_IN_BOX, MIN_BOX_ON_PATCH = 0.08, 0.35
"""How much of a box a patch must fill to speak for it, and for the box to name it."""
MIN_KNOWN = 0.12
"""A box with this share of the background's texture in it is on something that has always been there..."""
MIN_ISLAND_SHORE, MAX_ISLAND_FLOW, ISLAND_SAMPLES = 0.5, 0.6, 120
"""...which is stuck only with this much flow around it, less than this share through it, and when the flow is new."""

# ---- Rules' states

LEARNING_SECONDS = 10.0
"""A view in which nothing has flowed by then is not learning any more."""
MIN_LOAD_ENERGY, LOST_BELT_SECONDS = 0.5, 2.5
"""A load with less could stop unseen, as could a dense one that for this long neither runs, stands nor is bare."""
UNABLE_SECONDS, FORGIVENESS = 60.0, 4
"""A rule that cannot tell for this long raises an alarm, which clears this many times as fast."""
AMPLE_STEP, SPARSE_STEP = 0.11, 0.3
"""Seconds between frames that do for any belt not seen to be too fast, and from which tracks must prove themselves."""
MAX_STRIDE = 0.33
"""Picture heights that the belt may go in a frame. An object must be seen three times, on both sides of a line."""
MIN_TRACKED_TRIALS, TRACKED_SECONDS = 10, 8.0
TRACKED_STEPS, MIN_TRACKED_SHARES = (0.2, 0.4), (0.4, 0.6)
"""With fewer of the recent boxes in a track, there are too few frames. Far apart, more are tracked by mistake."""
MIN_BOXED_SHARE, MIN_BOXED_TRIALS, BOXED_SECONDS = 0.3, 20, 60.0
"""With fewer of the recent objects in a box, the model sees nothing."""
OBJECT_CONTRAST, OBJECT_PROMINENCE = 0.2, 6.0
"""An object differs from its place by this share of the brightness, and this many times more than the load does."""

# ---- Blindness. A contrast is in grey levels, before compression.

FADED_SHARE = 0.2
"""Of the best contrast that the view has had."""
DIMMED_SHARE = 0.6
"""Under this share, landmarks are not unlearnt."""
MIN_CONTRAST, AMPLE_CONTRAST = 0.45, 2.2
"""A picture with less than the first is blank. One with the second is of use, however much more it once had."""
RECOVERY = 1.3
"""How much better than its threshold a measure must be for a bad state to end."""
DARK = 25
VEIL_BRIGHTNESS, VEIL_EDGE_SHARE = 1.35, 0.45
"""A flow that loses its texture is behind dust, not bare, if it gets this much brighter or its edges fade so far."""
HAZE_BRIGHTNESS = 1.15
"""The same for one that only gets fainter."""
SAME_BANDS = 0.75
"""Of two keyframes, for a frozen picture. A printed clock goes on in the rest."""
CHANGED_LEVELS, CHANGED_SHARE = 6, 0.015
"""A picture is not frozen if more of it changes by more than this."""
